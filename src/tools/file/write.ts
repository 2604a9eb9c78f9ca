import type { Plan } from "../../core/plan.ts";
import { counted } from "../../core/text.ts";
import type { Outcome, Preview, PreviewContext, RunContext } from "../../runtime/tool.ts";
import { gradedFile } from "./effects.ts";
import { save } from "./save.ts";
import { confirmUnchanged, MAX_BYTES, readability, snapshot } from "./snapshot.ts";

export async function previewWrite(plan: Plan<string>, context: PreviewContext): Promise<Preview> {
  const { maskedDiff } = await import("./diff.ts");
  const file = gradedFile(plan);
  const { isCredential, isOpen } = await readability(file, context);
  const diffFrom = (old: string): string =>
    maskedDiff(old, plan.detail, context.output.redactor, { maskAll: isCredential });
  if (!file.exists) return { text: `A new file:\n${diffFrom("")}` };

  const { bytes, stamp: pin } = snapshot(file);
  if (isOpen && bytes && !bytes.includes(0))
    return { text: diffFrom(bytes.toString()) || "The content is the same.", pin };
  const why = !isOpen
    ? "reading it would itself need approval"
    : bytes
      ? "it is binary"
      : `it is over ${MAX_BYTES / 1e6} MB`;
  return { text: `No diff, because ${why}. All of it is replaced by:\n${diffFrom("") || "(nothing)"}`, pin };
}

export function write(plan: Plan<string>, { pin }: RunContext): Outcome {
  const file = gradedFile(plan);
  if (pin !== undefined) confirmUnchanged(file, snapshot(file), pin);
  const bytes = Buffer.from(plan.detail);
  const notes = save(file, bytes);
  return { text: `${file.exists ? "Replaced" : "Created"} ${file.path} (${counted(bytes.length, "byte")}).`, notes };
}
