import type { Target } from "../../core/plan.ts";
import type { Status } from "../../core/result.ts";
import type { Decision, Mode, Risk } from "../../core/risk.ts";
import type { Reply } from "../approvals/request.ts";

export const AUDIT_VERSION = 1;

/** `started` is an intent whose process is still at work; one whose process died reads as `unknown`. */
export type AuditOutcome = "not_started" | "started" | "finished" | "stopped" | "unknown";

/** What is known about a call. Its text is redacted. */
export interface AuditEntry {
  call_id: string;
  caller: string;
  tool: string;
  /** The command, request or path; the arguments when the call never got a plan. */
  action: string;
  target?: Target;
  mode: Mode;
  risk?: Risk;
  /** `undecided`: it was cancelled, ran out of time or failed before it was graded. */
  decision: Decision | "invalid" | "undecided";
  reason?: string;
  approval?: { id: string; verdict: Reply["verdict"] | "granted"; by?: string };
  outcome: AuditOutcome;
  status?: Status;
  exit_code?: number;
  duration_ms?: number;
}

/** One line of an audit file. A call that runs has two: its intent, and its end. */
export interface AuditRecord extends AuditEntry {
  v: number;
  seq: number;
  time: string;
  /** The account that opsbelt ran as. */
  user: string;
  /** SHA-256 of the previous record's hash and this line without its hash. */
  hash: string;
}
