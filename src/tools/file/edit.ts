import { isUtf8 } from "node:buffer";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import type { FileEffect, Plan } from "../../core/plan.ts";
import { containsMask } from "../../output/redact/mask.ts";
import type { Outcome, Planned, Preview, PreviewContext, RunContext, ToolContext } from "../../runtime/tool.ts";
import { existing, gradedFile } from "./effects.ts";
import { passLines } from "./page.ts";
import { type Edit, locate, replaceOnce } from "./replacement.ts";
import { save } from "./save.ts";
import { confirmUnchanged, MAX_BYTES, readability, type Snapshot, snapshot } from "./snapshot.ts";

export async function planEdit(path: string, detail: Edit, context: ToolContext): Promise<Planned<Edit>> {
  if (detail.old === detail.new)
    throw new OpsbeltError("invalid", "old and new are the same, so nothing would change.");
  const read = existing("read", path, context.settings);
  const { isCredential, isOpen } = await readability(read, context);
  // A mistake is refused before anyone is asked, but only where the answer tells no more than read_file would.
  if (isOpen && !isCredential && !containsMask(detail.old + detail.new)) {
    const { redactor } = context.output;
    const { text } = textOf(read, snapshot(read), detail);
    const located = locate(text, detail, redactor);
    if (located.secrets.length === 0) replaceOnce(text, located, redactor);
  }
  return { effects: [read, { ...read, access: "write" }], detail };
}

export async function previewEdit(plan: Plan<Edit>, context: PreviewContext): Promise<Preview> {
  const { maskedDiff } = await import("./diff.ts");
  const { redactor } = context.output;
  const file = gradedFile(plan);
  const taken = snapshot(file);
  const pin = taken.stamp;
  const { isCredential, isOpen } = await readability(file, context);
  if (isCredential || !isOpen) {
    // Made from the arguments alone, so it is the same whether or not they match.
    const change = maskedDiff(`${plan.detail.old}\n`, `${plan.detail.new}\n`, redactor, { maskAll: isCredential });
    return { text: `The file is not shown. Where this text occurs once, it is replaced:\n${change}`, pin };
  }
  try {
    const { text } = textOf(file, taken, plan.detail);
    return { text: maskedDiff(text, replaceOnce(text, locate(text, plan.detail, redactor), redactor), redactor), pin };
  } catch (error) {
    return { text: `This edit will fail: ${messageOf(error)}`, pin };
  }
}

export function edit(plan: Plan<Edit>, { output: { redactor }, pin, verdict }: RunContext): Outcome {
  const file = gradedFile(plan);
  const taken = snapshot(file);
  confirmUnchanged(file, taken, pin);
  const { text, encoding } = textOf(file, taken, plan.detail);
  // With nobody asked, guesses cost nothing, so every value of a credential file counts as a secret.
  const maskAll = verdict.readsCredentials && pin === undefined;
  const masker = { text: (each: string): string => redactor.text(each, { maskAll }) };
  const located = locate(text, plan.detail, masker);
  const notes = save(file, Buffer.from(replaceOnce(text, located, masker), encoding));
  const line = passLines(text.slice(0, located.places[0])).count + 1;
  return { text: redactor.text(`Edited ${file.path} at line ${line}.`), notes, redacted: true };
}

/** Latin-1 carries any bytes through unchanged, so a file in an older encoding can take an ASCII edit. */
function textOf({ path }: FileEffect, { bytes }: Snapshot, edit: Edit): { text: string; encoding: BufferEncoding } {
  const refuse = (why: string): OpsbeltError => new OpsbeltError("invalid", `${path} ${why}. Use the shell tool.`);
  if (!bytes) throw refuse(`is over ${MAX_BYTES / 1e6} MB, too large to edit`);
  if (bytes.includes(0)) throw refuse("is binary or UTF-16");
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  if (encoding === "latin1" && /\P{ASCII}/u.test(edit.old + edit.new))
    throw refuse("is not UTF-8, so it takes only ASCII edits");
  return { text: bytes.toString(encoding), encoding };
}
