import { statSync } from "node:fs";
import { OpsbeltError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { counted } from "../../core/text.ts";
import type { RedactingStream } from "../../output/redact/stream.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { decodeFile } from "./decode.ts";
import { fileError, gradedFile } from "./effects.ts";
import { NOTE_ROOM, pageLength, passLines } from "./page.ts";

export interface Range {
  start?: number | undefined;
  end?: number | undefined;
  column?: number | undefined;
  encoding?: string | undefined;
}

/** The bound of `data.content`, in characters. */
const MAX_CONTENT = 1_000_000;
/** How far before a page the redactor starts: more than the largest Kubernetes Secret, in base64. */
const LEAD_IN = 2_000_000;
const LONGEST_WHOLE_LINE = 1_000_000;

export async function readPage(plan: Plan<Range>, context: RunContext): Promise<Outcome> {
  const file = gradedFile(plan);
  const { end: last = Number.POSITIVE_INFINITY, column = 1, encoding } = plan.detail;
  const pieces = (): AsyncGenerator<string> => decodeFile(file, encoding, context);
  try {
    let first = plan.detail.start || 1;
    if (first < 0) first = Math.max(1, (await countLines(pieces())) + first + 1);
    if (last < first) throw new OpsbeltError("invalid", `end ${last} is before start ${first}.`);

    const redactor = context.output.redactor.stream({ maskAll: context.verdict.readsCredentials });
    const source = masked(fromLine(pieces(), first, redactor), redactor);
    const { content, truncated } = await gather(source, column, last - first + 1);
    const { size } = statSync(file.realPath);
    const text = content.slice(0, pageLength(content, context.settings.output.max_characters - NOTE_ROOM));
    const notes = text.includes("\ufffd")
      ? [`Some bytes are not ${encoding ?? "utf-8"}, and show as \ufffd. Try another encoding.`]
      : [];
    if (truncated || text.length < content.length) notes.push(nextPage(text, first, column, last, size));
    else if (text === "") notes.push(first === 1 && column === 1 ? "The file is empty." : "The file ends before that.");
    else if (plan.detail.start && plan.detail.start < 0) notes.push(`From line ${first}.`);

    const data = { content, size, ...(truncated ? { truncated } : {}) };
    return { text, notes, data, redacted: true };
  } catch (error) {
    throw context.signal.aborted ? error : fileError("read", file.path, error);
  }
}

async function countLines(pieces: AsyncIterable<string>): Promise<number> {
  let [count, isOpen] = [0, false];
  for await (const piece of pieces) {
    count += passLines(piece).count;
    if (piece) isOpen = !piece.endsWith("\n");
  }
  return count + Number(isOpen);
}

/** The text from a line on. The redactor first sees what leads up to it: a page can start inside a private key. */
async function* fromLine(
  pieces: AsyncIterable<string>,
  first: number,
  redactor: RedactingStream,
): AsyncGenerator<string> {
  const passed: string[] = [];
  let [line, held] = [1, 0];
  for await (const piece of pieces) {
    const { count, end } = passLines(piece, first - line);
    line += count;
    if (line < first) {
      held += piece.length;
      passed.push(piece);
      while (held - (passed[0]?.length ?? 0) > LEAD_IN) held -= passed.shift()?.length ?? 0;
      continue;
    }
    if (count > 0) redactor.lines(passed.splice(0).join("") + piece.slice(0, end));
    yield piece.slice(end);
  }
}

async function* masked(pieces: AsyncIterable<string>, redactor: RedactingStream): AsyncGenerator<string> {
  let pending = "";
  for await (const piece of pieces) {
    const end = piece.lastIndexOf("\n") + 1;
    if (end > 0) yield redactor.lines(pending + piece.slice(0, end));
    pending = end > 0 ? piece.slice(end) : pending + piece;
    if (pending.length <= LONGEST_WHOLE_LINE) continue;
    const { shown, rest } = redactor.partOfLine(pending);
    pending = rest;
    yield shown;
  }
  yield redactor.lines(pending);
}

async function gather(
  pieces: AsyncIterable<string>,
  column: number,
  lines: number,
): Promise<{ content: string; truncated: boolean }> {
  let [content, toSkip, linesLeft] = ["", column - 1, lines];
  for await (const whole of pieces) {
    const lineEnd = toSkip > 0 ? whole.indexOf("\n") : 0;
    const piece = whole.slice(lineEnd < 0 ? toSkip : Math.min(toSkip, lineEnd));
    toSkip = lineEnd < 0 ? Math.max(0, toSkip - whole.length) : 0;
    const { count, end } = passLines(piece, linesLeft);
    linesLeft -= count;
    content += linesLeft === 0 ? piece.slice(0, end) : piece;
    if (content.length > MAX_CONTENT)
      return { content: content.slice(0, pageLength(content, MAX_CONTENT)), truncated: true };
    if (linesLeft === 0) break;
  }
  return { content, truncated: false };
}

function nextPage(text: string, first: number, column: number, last: number, size: number): string {
  const { count } = passLines(text);
  const [shown, next] =
    count === 0
      ? [`Part of line ${first}`, `start=${first} column=${column + text.length}`]
      : [`Lines ${first}-${first + count - 1}`, `start=${first + count}`];
  const until = Number.isFinite(last) ? ` end=${last}` : "";
  return `${shown}${size > 0 ? ` of a file of ${counted(size, "byte")}` : ""}. For more, call read_file with ${next}${until}.`;
}
