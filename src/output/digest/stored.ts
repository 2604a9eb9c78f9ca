import type { StoredOutput } from "../store/page.ts";
import { Digest } from "./digest.ts";
import { layOut } from "./layout.ts";

const PIECE = 65_536;

/** The analysis of a stored output, with the line numbers under which it is stored. */
export async function analyzeStored(
  output: StoredOutput,
  options: { budget: number; focus: string | undefined; signal: AbortSignal },
): Promise<string> {
  const digest = new Digest({ analysis: true, focus: options.focus });
  let [line, pending] = [1, ""];
  for await (const { text, resumesAt } of output.blocks()) {
    options.signal.throwIfAborted();
    if (resumesAt !== undefined) {
      if (pending !== "") digest.add(`${pending}\n`, line);
      [line, pending] = [resumesAt, ""];
    }
    pending += text;
    const end = pending.lastIndexOf("\n") + 1 || (pending.length > PIECE ? pending.length : 0);
    if (end > 0) line += digest.add(pending.slice(0, end), line);
    pending = pending.slice(end);
  }
  if (pending !== "") digest.add(pending, line);
  const note = output.lost ? `\n${output.lost}` : "";
  return (layOut(digest, options.budget - note.length) + note).toWellFormed();
}
