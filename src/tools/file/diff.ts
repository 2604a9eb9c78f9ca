import { structuredPatch } from "diff";
import { counted } from "../../core/text.ts";
import type { RedactOptions, Redactor } from "../../output/redact/redactor.ts";
import { countNewlines } from "../../output/strings.ts";
import { passLines } from "./page.ts";

const DIFF_MS = 1_000;
const CONTEXT = 3;

/**
 * Unified hunks; nothing when the texts are the same. Each side is masked whole and then shown by line number,
 * because a hunk on its own can start in the middle of a private key. `maskAll` covers only the old text:
 * the caller wrote the new, and nobody could judge a row of masks.
 */
export function maskedDiff(before: string, after: string, redactor: Redactor, options: RedactOptions = {}): string {
  const { start, spare } = commonEnds(before, after);
  const skipped = countNewlines(before.slice(0, start));
  const [from = "", to = ""] = [before, after].map((text) => text.slice(start, text.length - spare));
  const linesOf = (masked: string, part: string): string[] =>
    masked.slice(passLines(masked, skipped).end).split(/\r?\n/, countNewlines(part) + 1);
  const [old, next] = [linesOf(redactor.text(before, options), from), linesOf(redactor.text(after), to)];
  const patch = structuredPatch("", "", from, to, "", "", { context: CONTEXT, timeout: DIFF_MS });
  if (!patch) {
    return `Too different to compare. ${counted(old.length, "line")} from line ${skipped + 1} become:\n+${next.join("\n+")}`;
  }
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let [oldAt, newAt] = [oldStart - 1, newStart - 1];
    const shown = lines.map((line) => {
      if (line.startsWith("-")) return `-${old[oldAt++]}`;
      if (line.startsWith("+")) return `+${next[newAt++]}`;
      if (!line.startsWith(" ")) return line;
      newAt++;
      return ` ${old[oldAt++]}`;
    });
    return [`@@ -${skipped + oldStart},${oldLines} +${skipped + newStart},${newLines} @@`, ...shown];
  });
  const endings = before !== "" && before.includes("\r\n") !== after.includes("\r\n");
  return [...(endings ? ["The line endings change."] : []), ...hunks].join("\n");
}

/** How many characters at each end are equal lines beyond the context. They need no comparing. */
function commonEnds(before: string, after: string): { start: number; spare: number } {
  const shortest = Math.min(before.length, after.length);
  let [start, spare] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (start + spare < shortest && before.at(-1 - spare) === after.at(-1 - spare)) spare++;
  let end = before.length - spare;
  for (let line = 0; line <= CONTEXT; line++) {
    start = start > 0 ? before.lastIndexOf("\n", start - 1) : -1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  return { start: start + 1, spare: before.length - end };
}
