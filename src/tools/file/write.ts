import { isUtf8 } from "node:buffer";
import { OpsbeltError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { counted } from "../../core/text.ts";
import type { Outcome, Planned, Preview, PreviewContext, RunContext, ToolContext } from "../../runtime/tool.ts";
import { gradedFile, writing } from "./effects.ts";
import { save } from "./save.ts";
import { confirmUnchanged, MAX_BYTES, readability, snapshot } from "./snapshot.ts";

export function planWrite(path: string, content: string, { settings }: ToolContext): Planned<string> {
  const file = writing(path, settings);
  // read_file shows this for bytes that did not decode. Written back, it would destroy them.
  const { bytes } = file.exists && content.includes("\ufffd") ? snapshot(file) : {};
  if (bytes && !isUtf8(bytes)) {
    const advice = "Use edit_file, or read the file again with its encoding.";
    throw new OpsbeltError(
      "invalid",
      `${file.path} is not UTF-8, and content has \ufffd in place of its bytes. ${advice}`,
    );
  }
  return { effects: [file], detail: content };
}

export async function previewWrite(plan: Plan<string>, context: PreviewContext): Promise<Preview> {
  const { maskedDiff } = await import("./diff.ts");
  const file = gradedFile(plan);
  const { isCredential, isOpen } = await readability(file, context);
  const diffFrom = (old: string): string =>
    maskedDiff(old, plan.detail, context.output.redactor, { maskAll: isCredential });
  if (!file.exists) return { text: `A new file:\n${diffFrom("")}` };

  const { bytes, stamp: pin } = snapshot(file);
  if (isOpen && bytes && !bytes.includes(0)) {
    const recoded = isUtf8(bytes) ? "" : "The file is not UTF-8 now, and will be.\n";
    return { text: recoded + diffFrom(bytes.toString()) || "The content is the same.", pin };
  }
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
