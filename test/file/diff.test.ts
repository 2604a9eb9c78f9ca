import { applyPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { maskedDiff } from "../../src/tools/file/diff.ts";

const unmasked = { text: (text) => text };

test("the diff that is shown turns the old text into the new, wherever they differ", async () => {
  const piece = fc.string({ unit: fc.constantFrom("a", "b", "\n", "a\n", "\n\n"), maxLength: 14 });
  const property = fc.property(piece, piece, piece, piece, (head, old, next, tail) => {
    const [before, after] = [head + old + tail, head + next + tail];
    const diff = maskedDiff(before, after, unmasked);
    // An empty side is numbered from 1 here, and from 0 in a patch.
    fc.pre(before !== "" && after !== "");
    expect(applyPatch(before, `${diff}\n`), diff).toBe(after);
    for (const [, line, text] of diff.matchAll(/^@@ -(\d+).*\n[ -](.*)/gm))
      expect(before.split("\n")[line - 1]).toBe(text);
  });
  await fc.assert(property, { seed: 5, numRuns: 1_000 });
});
