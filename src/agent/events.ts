import type { CallEntry, EndEntry, Usage } from "./transcript.ts";

export interface AgentAnswer extends Omit<EndEntry, "type" | "time"> {
  conversation: string;
  /** The model's last reply, in Markdown. */
  text: string;
  /** The calls made for this question, in the model's order. */
  calls: CallEntry[];
  /** Why the conversation could not be saved, if it could not. */
  unsaved?: string;
}

/** What happens while a question is worked on, as plain JSON. `conversation` comes first and `done` last. */
export type AgentEvent =
  | { type: "conversation"; id: string }
  /** A request goes to the model. The text that follows is a new message. */
  | { type: "round"; round: number }
  | { type: "text"; text: string }
  /** The request is sent again. Discard the text since the last `round` or `retry`. */
  | { type: "retry"; attempt: number; delay_ms: number; reason: string }
  /** The totals for this question so far. */
  | { type: "usage"; usage: Usage }
  /** Each of these gives the call as it now stands. A call that is not understood is never graded. */
  | { type: "call_started" | "call_graded"; call: CallEntry }
  /** `data` is the result's typed form, which is not saved. */
  | { type: "call_finished"; call: CallEntry; data?: unknown }
  | { type: "call_progress"; id: string; message: string }
  | { type: "done"; answer: AgentAnswer };
