import type { StoredOutput } from "./page.ts";

/** A longer line is read as several rows, so that it can be paged and a match in it can be shown. */
export const ROW_WIDTH = 1_000;
/** The next row's start is searched with this one, so that a match across the border is found. */
const ROW_OVERLAP = 200;
const BATCH = 65_536;

export interface Row {
  line: number;
  /** Characters of the line before this row. */
  offset: number;
  /** With the overlap, when the line goes on. */
  text: string;
  continues: boolean;
}

/** The output's rows from a line on, in batches. */
export async function* rowsOf(output: StoredOutput, firstLine: number): AsyncGenerator<Row[]> {
  let [line, offset, pending, batchSize] = [1, 0, "", 0];
  let rows: Row[] = [];

  function cutLongLine(): void {
    for (; pending.length > ROW_WIDTH + ROW_OVERLAP; offset += ROW_WIDTH) {
      if (line >= firstLine)
        rows.push({ line, offset, text: pending.slice(0, ROW_WIDTH + ROW_OVERLAP), continues: true });
      pending = pending.slice(ROW_WIDTH);
    }
  }

  function endLine(): void {
    const text = pending.endsWith("\r") ? pending.slice(0, -1) : pending;
    if (line >= firstLine) rows.push({ line, offset, text, continues: false });
    [line, offset, pending] = [line + 1, 0, ""];
  }

  for await (const { text, resumesAt } of output.blocks()) {
    if (resumesAt !== undefined) {
      const reached = offset + pending.length;
      const sameLine = resumesAt === line;
      if (pending !== "") endLine();
      [line, offset] = [resumesAt, sameLine ? reached : 0];
    }
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) endLine();
      pending += part;
      cutLongLine();
      batchSize += part.length + 20;
      if (batchSize < BATCH) continue;
      yield rows;
      [rows, batchSize] = [[], 0];
    }
  }
  if (pending !== "") endLine();
  yield rows;
}
