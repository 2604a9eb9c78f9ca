import { structuredPatch } from "diff";
import { counted } from "../../core/text.ts";
import type { RedactOptions, Redactor } from "../../output/redact/redactor.ts";

const DIFF_MS = 1_000;

/**
 * Unified hunks; nothing when the texts are the same. Each side is masked whole and then shown by line number,
 * because a hunk on its own can start in the middle of a private key. `maskAll` covers only the old text:
 * the caller wrote the new, and nobody could judge a row of masks.
 */
export function maskedDiff(before: string, after: string, redactor: Redactor, options: RedactOptions = {}): string {
  const old = redactor.text(before, options).split(/\r?\n/);
  const next = redactor.text(after).split(/\r?\n/);
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: DIFF_MS });
  if (!patch) return `Too different to compare. All ${counted(old.length, "line")} become:\n+${next.join("\n+")}`;
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let [oldAt, newAt] = [oldStart - 1, newStart - 1];
    const shown = lines.map((line) => {
      if (line.startsWith("-")) return `-${old[oldAt++]}`;
      if (line.startsWith("+")) return `+${next[newAt++]}`;
      if (!line.startsWith(" ")) return line;
      newAt++;
      return ` ${old[oldAt++]}`;
    });
    return [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...shown];
  });
  const endings = before !== "" && before.includes("\r\n") !== after.includes("\r\n");
  return [...(endings ? ["The line endings change."] : []), ...hunks].join("\n");
}
