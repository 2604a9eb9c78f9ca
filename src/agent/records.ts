import type { Result } from "../core/result.ts";
import type { CallEntry, EndEntry, UserEntry } from "./transcript.ts";

/** What a provider needs back with a part of its reply, such as a thought signature. It is never saved. */
export type ProviderData = Record<string, Record<string, unknown>>;

export interface RequestedCall {
  type: "call";
  id: string;
  /** The provider's id, which need not be unique. */
  provider_id: string;
  tool: string;
  /** The text as it came, when that is not JSON. */
  args: unknown;
  provider?: ProviderData;
}

export type ReplyPart = { type: "text" | "reasoning"; text: string; provider?: ProviderData } | RequestedCall;

export interface ReplyRecord {
  type: "reply";
  time: string;
  model: string;
  parts: ReplyPart[];
}

/** One line of a conversation's file. A call is written when it is graded and again when it ends. */
export type JournalRecord =
  | UserEntry
  | ReplyRecord
  | CallEntry
  /** What opsbelt itself told the model. */
  | { type: "notice"; time: string; text: string }
  /** From here on the model sees these calls' results only as output ids. */
  | { type: "shrunk"; outputs: Record<string, string> }
  | EndEntry;

export type FinishedCall = CallEntry & { result: Result };

export function textOf(parts: ReplyPart[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
