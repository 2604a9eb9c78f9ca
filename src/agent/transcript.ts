import type { Target } from "../core/plan.ts";
import type { Fault, Result } from "../core/result.ts";
import type { Risk } from "../core/risk.ts";

export interface Usage {
  /** All input, cached or not. */
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
}

export interface UserEntry {
  type: "user";
  time: string;
  text: string;
  /** What came with the question, digested when it was long. */
  context?: string;
}

export interface AssistantEntry {
  type: "assistant";
  time: string;
  text: string;
}

export interface CallEntry {
  type: "call";
  /** Unique in its conversation. The audit knows the call as `result.call_id`. */
  id: string;
  /** When it began. */
  time: string;
  tool: string;
  /** The command, request or path; the arguments, when the call was not understood. */
  action: string;
  target?: Target;
  risk?: Risk;
  /** What a person at this surface answered, when one was asked. */
  approval?: { verdict: "approved" | "declined"; by: string };
  /** Without `data`. Absent while the call runs, and when its process died. */
  result?: Result;
  /** Without the time spent waiting for a person or for its turn. */
  duration_ms?: number;
}

/** How the work on one question ended. */
export interface EndEntry {
  type: "end";
  time: string;
  /** `incomplete`: a limit was reached, and the text sums up. `failed`: the model could not be used. */
  status: "complete" | "incomplete" | "interrupted" | "failed";
  /** A sentence for a person, unless it is complete. */
  reason?: string;
  fault?: Fault;
  /** Replies from the model. */
  rounds: number;
  usage: Usage;
}

export type TranscriptEntry = UserEntry | AssistantEntry | CallEntry | EndEntry;

export interface ConversationSummary {
  id: string;
  /** The start of the first question. */
  title: string;
  model: string;
  created: string;
  updated: string;
}

/** A conversation for people to read, whichever model took part. Redacted; it still needs escaping to be shown. */
export interface Conversation extends ConversationSummary {
  entries: TranscriptEntry[];
}
