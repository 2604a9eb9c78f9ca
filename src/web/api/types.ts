import type { ModelDescription } from "../../agent/model/choice.ts";
import type { CallEntry, ConversationSummary, TranscriptEntry } from "../../agent/transcript.ts";
import type { Check } from "../../core/check.ts";
import type { Result } from "../../core/result.ts";
import type { Mode } from "../../core/risk.ts";
import type { Grant } from "../../runtime/approvals/grants.ts";
import type { ApprovalRequest } from "../../runtime/approvals/request.ts";
import type { Finding } from "../../tools/host-check/report.ts";

// What the console's API sends. The page imports these types, so both ends are checked against them.

/** What does not change while the server runs. */
export interface About {
  version: string;
  user: string;
  mode: Mode;
  model: ModelDescription;
  grantMinutes: number;
  canCheckUp: boolean;
  hosts: string[];
  callers: { name: string; mode: Mode; tools: number }[];
}

/** Sent back as `seen`, a cursor makes the server wait a little for news. With none it answers 204. */
export interface Watched {
  cursor: string;
}

export interface Overview extends Watched {
  pending: ApprovalRequest[];
  /** Approved, and waiting for the caller to repeat the call. */
  approved: ApprovalRequest[];
  grants: Grant[];
  /** The conversations that this server is working on. */
  running: string[];
}

export interface Checks {
  time: string;
  hosts: Check[];
  services: Check[];
  programs: Check[];
}

export interface CheckUpReport {
  result: Result;
  findings: Finding[];
}

export type Point = [time: number, value: number | null];

export interface Series {
  labels: Record<string, string>;
  points: Point[];
}

export interface HostRow {
  host: string;
  status: string;
  exit_code?: number | undefined;
  output: string;
}

export type Figure = { kind: "chart"; series: Series[]; total: number } | { kind: "fleet"; hosts: HostRow[] };

export interface ShownCall extends CallEntry {
  progress?: string;
  /** The approval that it asked for. */
  asks?: string;
  figure?: Figure | undefined;
}

export type ShownEntry = Exclude<TranscriptEntry, CallEntry> | ShownCall;

export interface ConversationUpdate extends Watched {
  running: boolean;
  /** Why the model is being asked again. */
  retry?: string | undefined;
  /** Why the conversation is only in this server's memory. */
  unsaved?: string | undefined;
  /** `entries` replaces everything from this index on. */
  from: number;
  entries: ShownEntry[];
}

export type ConversationList = ConversationSummary[];
