import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { TextDecoder } from "node:util";
import { OpsbeltError } from "../../core/errors.ts";
import type { FileEffect } from "../../core/plan.ts";
import { clip } from "../../core/text.ts";
import { MASK } from "../../output/redact/mask.ts";
import type { ToolContext } from "../../runtime/tool.ts";
import { notRegular } from "./effects.ts";

const CHUNK_BYTES = 262_144;
const SNIFF_BYTES = 8_000;
/** Text in a wider encoding than the rest: a reader sees through its NULs, and the redactor does not. */
const SPACED_OUT = /(?:[^\0\n]\0{1,3}){4,1000}[^\0\n]?/g;

/** Never through a link, and never waiting on a pipe that has taken the file's place. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** A file's text in pieces, in bounded memory. */
export async function* decodeFile(
  { path, realPath }: FileEffect,
  encoding: string | undefined,
  context: ToolContext,
): AsyncGenerator<string> {
  const file = await open(realPath, READ_FLAGS);
  try {
    if (!(await file.stat()).isFile()) throw notRegular(path);
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let decoder: TextDecoder | undefined;
    for (let bytes = 1; bytes > 0;) {
      context.signal.throwIfAborted();
      bytes = (await file.read(buffer, 0, CHUNK_BYTES, null)).bytesRead;
      const chunk = buffer.subarray(0, bytes);
      decoder ??= decoderFor(chunk.subarray(0, SNIFF_BYTES), encoding, path);
      refuseGarbling(chunk, decoder, path, context);
      const text = decoder.decode(chunk, { stream: bytes > 0 });
      yield text.includes("\0") ? text.replace(SPACED_OUT, MASK) : text;
    }
  } finally {
    await file.close();
  }
}

/** Text read in the wrong width hides its secrets from the redactor but not from a reader, so the bytes decide that. */
function decoderFor(head: Buffer, encoding: string | undefined, path: string): TextDecoder {
  const marked = { fffe: "utf-16le", feff: "utf-16be" }[head.toString("hex", 0, 2)];
  if (marked) return new TextDecoder(marked);
  const decoder = namedDecoder(encoding ?? "utf-8");
  const isWide = /(?:\0[^\0]){8}/.test(head.toString("latin1"));
  if (head.length > 0 && encoding !== undefined && isWide !== decoder.encoding.startsWith("utf-16")) {
    const advice = isWide ? "It looks like utf-16le or utf-16be" : "Leave encoding out, or name another";
    throw new OpsbeltError("invalid", `${path} is not ${decoder.encoding}. ${advice}.`);
  }
  if (encoding === undefined && head.includes(0)) {
    const advice = "Inspect it with the shell tool (file, strings, zcat), or name an encoding if it is text.";
    throw new OpsbeltError("invalid", `${path} is a binary file. ${advice}`);
  }
  return decoder;
}

/** UTF-8 that is read as something else loses the names that give its secrets away, and can be turned back. */
function refuseGarbling(chunk: Buffer, { encoding }: TextDecoder, path: string, { output }: ToolContext): void {
  if (encoding === "utf-8") return;
  // A chunk can start and end inside a character.
  const plain = chunk.toString().replace(/^\ufffd{1,3}|\ufffd$/g, "");
  if (encoding.startsWith("utf-16")) {
    if (output.redactor.text(plain) === plain) return;
    throw new OpsbeltError("invalid", `${path} mixes UTF-16 with other text, so its secrets cannot be masked.`);
  }
  if (/\P{ASCII}/u.test(plain) && !plain.includes("\ufffd")) {
    throw new OpsbeltError("invalid", `${path} is UTF-8, not ${encoding}. Leave encoding out.`);
  }
}

function namedDecoder(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { ignoreBOM: true });
  } catch {
    const usual = "utf-8, latin1, utf-16le, gbk, shift_jis or euc-kr";
    throw new OpsbeltError("invalid", `"${clip(encoding, 40)}" is not a text encoding. Use one such as ${usual}.`);
  }
}
