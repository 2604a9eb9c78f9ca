import { clip, table } from "../../../core/text.ts";
import type { Redactor } from "../../../output/redact/redactor.ts";
import { fitLines, flatten, type Labels, pairs, sharedFields, type View } from "./view.ts";

export type Row = Record<string, unknown>;

const MOST_COLUMNS = 12;
const NARROWEST_CELL = 100;
/** A wider cell would pad its whole column. */
const ALIGNED_UP_TO = 40;

/** Records as a table. One record gets a line for each field, and records of many fields a line each. */
export function viewRows(heading: string, rows: Row[], room: number, redactor: Redactor): View {
  // A table parts a name from its value, and cuts cells, so masking has to come first.
  const records = rows.map((row) => flatten(withNulls(redactor.data(row))));
  const shared = records.length > 2 ? sharedFields(records) : {};
  const every = [...new Set(records.flatMap(Object.keys))];
  const varying = every.filter((name) => !Object.hasOwn(shared, name));
  const columns = varying.length > 0 ? varying : every;

  function render(width: number, limit: number): string {
    const cut = (record: Labels): Labels =>
      Object.fromEntries(Object.entries(record).map(([name, value]) => [name, clip(value, width)]));
    const head = [`${heading}:`];
    if (columns.length < every.length) head.push(`In all: ${pairs(cut(shared))}`);
    const shown = records.slice(0, limit / 2).map(cut);
    const lines =
      records.length === 1
        ? fieldLines(shown[0] ?? {})
        : columns.length > MOST_COLUMNS
          ? shown.map((record) => pairs(record, shared))
          : grid(columns, shown);
    if (records.length > 1 && columns.length <= MOST_COLUMNS) head.push(lines.shift() ?? "");
    return fitLines(head, records.length === 1 ? lines.length : records.length, (index) => lines[index] ?? "\n", limit);
  }

  const width = Math.max(NARROWEST_CELL, Math.floor(room / records.length / Math.min(columns.length, 4)));
  return { text: render(width, room), listing: () => render(Infinity, Infinity), data: { rows } };
}

/** A null is an answer, such as the average of no events, so it is not left out as an empty field is. */
function withNulls(row: Row): Row {
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, value === null ? "null" : value]));
}

function fieldLines(record: Labels): string[] {
  return Object.entries(record).map(([name, value]) => `${oneLine(name)}: ${value.replaceAll("\n", "\n  ")}`);
}

function grid(columns: string[], records: Labels[]): string[] {
  const cells = [columns, ...records.map((record) => columns.map((name) => record[name] ?? "-"))].map((row) =>
    row.map(oneLine),
  );
  const isNarrow = cells.every((row) => row.slice(0, -1).every((cell) => cell.length <= ALIGNED_UP_TO));
  return isNarrow ? table(cells).split("\n") : cells.map((row) => row.join(" | "));
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}
