import { OpsbeltError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { Matcher } from "./matcher.ts";
import { ROW_WIDTH, type Row, rowsOf } from "./rows.ts";

export interface ReadOptions {
  /** Another owner's output reads as not found. Without an owner, every output can be read. */
  owner?: string | undefined;
  /** A regular expression, in any letter case. */
  grep?: string | undefined;
  /** Lines to show around each match. */
  context?: number | undefined;
  /** The first and last line to look at, from 1. A negative start counts from the end. */
  start?: number | undefined;
  end?: number | undefined;
  /** Where to start within a long first line, from 1. */
  column?: number | undefined;
  /** The most characters to return. Default 10,000. */
  budget?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface Page {
  /** Numbered lines under a heading, then how to go on. */
  text: string;
  totalLines: number;
  /** The `start` that continues this read, when it did not all fit, and the `column` if that is within a line. */
  next?: number;
  nextColumn?: number;
}

export interface StoredOutput {
  lines: number;
  /** A sentence, when the middle was not stored. */
  lost: string | undefined;
  /** The text in order. `resumesAt` is the line that follows the part that was not stored. */
  blocks(): AsyncGenerator<{ text: string; resumesAt?: number }>;
}

/** For the heading and the closing sentences. */
const FRAME = 450;

/** Numbered rows, as grep prints them, until the room is used up. */
class Listing {
  readonly lines: string[] = [];
  last: Row | undefined;
  /** The first row that did not fit. */
  next: Row | undefined;
  #room: number;

  constructor(room: number) {
    this.#room = room;
  }

  add(row: Row, sign: ":" | "-", separate: boolean): void {
    if (this.next) return;
    const { last } = this;
    const text = row.continues ? row.text.slice(0, ROW_WIDTH) : row.text;
    const joins = last?.line === row.line && last.offset + ROW_WIDTH === row.offset;
    const gap = separate && last && row.line > last.line + 1 ? "--\n" : "";
    const shown = joins
      ? text
      : `${gap}${row.line}${row.offset > 0 ? ` (column ${row.offset + 1})` : ""}${sign} ${text}`;
    this.#room -= shown.length + 1;
    if (this.#room < 0 && last) this.next = row;
    else {
      this.lines.push(joins ? this.lines.pop() + shown : shown);
      this.last = row;
    }
  }
}

export async function readPage(output: StoredOutput, options: ReadOptions): Promise<Page> {
  const { budget = 10_000, grep, context = 0, column = 1, signal } = options;
  const { start, end } = rangeOf(output.lines, options);
  const matcher = grep ? new Matcher(grep) : undefined;
  const listing = new Listing(budget - FRAME);
  let [matches, lastMatch, rowsAfter] = [0, 0, 0];
  let previous: Row[] = [];

  for await (const batch of rowsOf(output, start)) {
    signal?.throwIfAborted();
    const rows = batch.filter(
      (row) => row.line <= end && (row.line > start || !row.continues || row.offset + ROW_WIDTH >= column),
    );
    const found = matcher?.search(rows.map((row) => row.text));
    for (const [index, row] of rows.entries()) {
      const at = found?.[index] ?? 0;
      if (at >= 0 && (at < ROW_WIDTH || !row.continues)) {
        for (const earlier of previous) listing.add(earlier, "-", true);
        listing.add(row, ":", context > 0);
        if (row.line !== lastMatch) matches++;
        // A match near a row's end may run into the next row.
        [previous, lastMatch, rowsAfter] = [
          [],
          row.line,
          Math.max(context, row.continues && at > ROW_WIDTH * 0.8 ? 1 : 0),
        ];
      } else if (rowsAfter-- > 0) listing.add(row, "-", true);
      else if (context > 0 && !listing.next && previous.push(row) > context) previous.shift();
    }
    if ((listing.next && !matcher) || (batch.at(-1)?.line ?? 0) > end) break;
  }

  const { next, last } = listing;
  const range = start === 1 && end === output.lines ? `${end} lines` : `lines ${start}-${end} of ${output.lines}`;
  const heading = matcher
    ? `Matching lines: ${matches} in ${range}${matcher.literal ? " (as plain text: it is no regular expression)" : ""}`
    : `Lines ${start}-${last?.line ?? end} of ${output.lines}`;
  const more =
    next && `More follows: continue with start=${next.line}${next.offset > 0 ? ` column=${next.offset + 1}` : ""}.`;
  const text = [output.lines === 0 ? "The output is empty." : heading, ...listing.lines, more, output.lost];
  return {
    text: clip(text.filter((line) => line !== undefined).join("\n"), budget).toWellFormed(),
    totalLines: output.lines,
    ...(next ? { next: next.line } : {}),
    ...(next?.offset ? { nextColumn: next.offset + 1 } : {}),
  };
}

function rangeOf(lines: number, { start: from = 1, end: to = lines }: ReadOptions): { start: number; end: number } {
  const start = Math.max(1, from < 0 ? lines + 1 + from : from);
  const end = Math.min(lines, to < 0 ? lines + 1 + to : to);
  if (start > end && lines > 0) {
    throw new OpsbeltError("invalid", `There are no lines from ${from} to ${to}: the output has lines 1 to ${lines}.`);
  }
  return { start, end };
}
