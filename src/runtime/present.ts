import type { Result } from "../core/result.ts";
import type { Risk } from "../core/risk.ts";
import { clip } from "../core/text.ts";

/** A result before its text is put together. All of it is redacted. */
export interface Draft extends Omit<Result, "text" | "risk" | "call_id"> {
  body: string;
  notes?: string[];
}

/** `exit_code` comes last, where a model looks for it. */
const MARKERS = ["output_id", "job_id", "approval_id", "exit_code"] as const;
const MARKER_ROOM = 90;

/** How many characters are left for the body. */
export function roomFor(notes: string[], maxCharacters: number): number {
  return maxCharacters - MARKER_ROOM - joinNotes(notes, maxCharacters).length;
}

export function present(
  { body, notes = [], ...fields }: Draft,
  callId: string,
  risk: Risk,
  maxCharacters: number,
): Result {
  const markers = MARKERS.flatMap((name) => (fields[name] === undefined ? [] : `[${name}=${fields[name]}]`));
  const after = [joinNotes(notes, maxCharacters), ...markers].filter(Boolean).join("\n");
  const shown = clip(body, maxCharacters - (after ? after.length + 1 : 0));
  const text = shown + (after && shown && !shown.endsWith("\n") ? "\n" : "") + after;
  const { status, ...rest } = fields;
  return { status, text: text.toWellFormed() || "(no output)", risk, call_id: callId, ...rest };
}

function joinNotes(notes: string[], maxCharacters: number): string {
  return clip(notes.join("\n"), maxCharacters / 4);
}
