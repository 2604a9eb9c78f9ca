import type { Target } from "../../core/plan.ts";
import type { Risk } from "../../core/risk.ts";

/** What a person is asked. All its text is redacted, and still needs `visible()` before it is shown. */
export interface ApprovalRequest {
  id: string;
  caller: string;
  tool: string;
  risk: Risk;
  target: Target;
  /** The whole command, request or path. */
  action: string;
  /** The parts that ask. `text` is as written in `action`, where the part stands there. */
  reasons: { text: string; reason: string }[];
  /** What the change will do, or why that cannot be shown. */
  preview?: string;
  /** Whether "allow again" may be offered. */
  repeatable: boolean;
  created: string;
  expires: string;
}

export type Answer =
  /** `again` also grants this exact plan to this caller for a while. */
  | { verdict: "approved"; by: string; again?: boolean | undefined }
  | { verdict: "declined"; by: string; note?: string | undefined };

/**
 * Three replies leave a request pending. `unanswered`: the question was put and dismissed. `unavailable`: it could not
 * be put. `deferred`: it is being put, and the answer will come with a later call.
 */
export type Reply = Answer | { verdict: "unanswered" | "unavailable" | "deferred" };

/**
 * Puts a request to a person. The signal aborts when the call is cancelled, the request expires, or it is answered
 * elsewhere, so an approver that only waits on the signal leaves the answer to `opsbelt approve` or the console.
 */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Reply | Promise<Reply>;
