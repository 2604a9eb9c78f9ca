import { Diff } from "./diff.ts";
import { Ends } from "./ends.ts";
import { Focus } from "./focus.ts";
import { JsonShape } from "./json-shape.ts";
import { hashOf, LineScanner, mix, SCANNED_BYTES } from "./scanner.ts";
import { findKeyword } from "./severity.ts";
import { clipAround } from "./shorten.ts";
import { Table } from "./table.ts";
import { type Template, Templates } from "./templates.ts";
import { type SeenLine, Traces } from "./traces.ts";

export interface DigestOptions {
  /** A digest was asked for, so short text gets one too, and more of each end is shown. */
  analysis?: boolean | undefined;
  /** Lines with these words come first. `|` separates alternatives. */
  focus?: string | undefined;
}

const [NEWLINE, RETURN] = [10, 13];
/** A table's header may follow a warning or a blank line. */
const HEADER_WITHIN = 3;
/** A diff may follow its commit's message. */
const DIFF_WITHIN = 60;

let scanner: LineScanner | undefined;

/** Learns what one stream holds, as it comes and in bounded memory. */
export class Digest {
  readonly analysis: boolean;
  readonly focus: Focus | undefined;
  readonly templates = new Templates();
  readonly traces = new Traces();
  readonly ends = new Ends();
  table: Table | undefined;
  diff: Diff | undefined;
  json: JsonShape | undefined;
  lines = 0;
  bytes = 0;
  /** In the stored output. */
  firstLine = 0;
  lastLine = 0;
  #midLine = false;
  /** The two latest lines that are in no trace. Their text is decoded only when a trace or the block's end needs it. */
  #last = recentLine();
  #earlier = recentLine();

  constructor({ analysis = false, focus }: DigestOptions) {
    this.analysis = analysis;
    this.focus = focus?.trim() ? new Focus(focus.trim()) : undefined;
  }

  /** Takes whole lines, or a piece of a very long one. Gives the number of line feeds. */
  add(text: string, firstLine: number, bytes: Buffer = Buffer.from(text)): number {
    const hasMark = this.bytes === 0 && text.startsWith("\ufeff");
    const body = hasMark ? text.slice(1) : text;
    if (this.bytes === 0) {
      this.firstLine = firstLine;
      if (/^\s*[[{]/.test(body)) this.json = new JsonShape();
    }
    this.bytes += bytes.length;
    this.ends.add(body);
    this.json?.add(body);
    const newlines = this.#scan(
      bytes,
      hasMark ? 3 : 0,
      firstLine,
      this.focus?.find(text) === -1 ? undefined : this.focus,
    );
    for (const recent of [this.#last, this.#earlier]) recent.text ??= textOf(bytes, recent.start, recent.end);
    this.lastLine = firstLine + newlines - (this.#midLine ? 0 : 1);
    return newlines;
  }

  #scan(bytes: Buffer, from: number, firstLine: number, focus: Focus | undefined): number {
    scanner ??= new LineScanner();
    const { byHash } = this.templates;
    let line = firstLine;
    let template: Template | undefined;
    let hash = 0;
    for (let start = from; start < bytes.length;) {
      let end = scanner.scan(bytes, start);
      let text: string | undefined;
      const continues = this.#midLine;
      if (end - start === SCANNED_BYTES || continues) {
        end = bytes.indexOf(NEWLINE, end);
        if (end < 0) end = bytes.length;
        text = textOf(bytes, start, end);
      }
      this.#midLine = end === bytes.length;
      if (!continues) this.lines++;
      if (focus) focus.see(text ?? textOf(bytes, start, end), line, scanner.hash);
      if (text !== undefined) text = longLine(scanner, text, continues);
      if (this.lines <= DIFF_WITHIN || this.diff || this.table?.isOpen)
        this.#structure(text ?? textOf(bytes, start, end), line);

      if (text !== "") {
        if (scanner.hash !== hash || !template) template = byHash.get(scanner.hash);
        hash = scanner.hash;
        template ??= this.templates.admit(scanner, text ?? textOf(bytes, start, end), line);
        this.#count(bytes, start, end, line, template, hash);
      }
      if (!this.#midLine) line++;
      start = end + 1;
    }
    return line - firstLine;
  }

  #count(bytes: Buffer, start: number, end: number, line: number, template: Template | undefined, hash: number): void {
    const { traces } = this;
    const role = template?.role;
    const opensTrace = role === "frame" || role === "python" || role === "go";
    if (traces.open || opensTrace) {
      const seen = { text: textOf(bytes, start, Math.min(end, start + SCANNED_BYTES)), line, template };
      if (traces.extend(seen, hash)) return;
      if (opensTrace) {
        traces.begin(role, line, recall(this.#earlier, bytes), recall(this.#last, bytes));
        traces.extend(seen, hash);
        return;
      }
    }
    if (end - start <= 1) return;
    if (template) template.count++;
    const recent = this.#earlier;
    this.#earlier = this.#last;
    this.#last = recent;
    recent.start = start;
    recent.end = Math.min(end, start + SCANNED_BYTES);
    recent.line = line;
    recent.template = template;
    recent.text = undefined;
  }

  #structure(text: string, line: number): void {
    if (Diff.startsAt(text) && (this.lines === 1 || this.ends.startsWith("commit "))) this.diff ??= new Diff();
    if (this.diff) this.diff.add(text, line);
    else if (this.table) this.table.add(text, line);
    else if (this.lines <= HEADER_WITHIN) this.table = Table.under(text);
  }
}

interface RecentLine {
  start: number;
  end: number;
  /** 0 when there is none, or a trace has taken it. */
  line: number;
  template: Template | undefined;
  text: string | undefined;
}

function recentLine(): RecentLine {
  return { start: 0, end: 0, line: 0, template: undefined, text: "" };
}

function recall(recent: RecentLine, bytes: Buffer): SeenLine | undefined {
  const { line, template, text = textOf(bytes, recent.start, recent.end) } = recent;
  recent.line = 0;
  return line === 0 ? undefined : { text, line, template };
}

function textOf(bytes: Buffer, start: number, end: number): string {
  return bytes.toString("utf8", start, end > start && bytes[end - 1] === RETURN ? end - 1 : end);
}

/** A long line's start and its first keyword, which also joins its hash. A later piece counts only for a keyword. */
function longLine(scanned: LineScanner, text: string, continues: boolean): string {
  const keyword = findKeyword(text);
  if (keyword >= 0) scanned.hash = mix(continues ? 0 : scanned.hash, hashOf(text.slice(keyword, keyword + 5))) >> 1;
  return keyword < 0 && continues ? "" : clipAround(text, SCANNED_BYTES, keyword);
}
