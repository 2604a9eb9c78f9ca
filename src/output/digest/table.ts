import { clip } from "../../core/text.ts";
import { detached, fitting } from "../strings.ts";

interface Value {
  count: number;
  rows: { line: number; text: string }[];
}

interface Column {
  name: string;
  /** Nothing once it has too many values to be a status. */
  values: Map<string, Value> | undefined;
}

const MOST_ROWS = 500_000;
const MOST_VALUES = 24;
const ROWS_A_VALUE = 40;
const EXAMPLES_OF_MANY = 3;
const WIDTH = 300;
const WIDE_GAP = /\s{2,}|\t/;

/** Output under a header of capitals, as kubectl, docker, ps and systemctl print it. */
export class Table {
  readonly #header: string;
  readonly #gap: RegExp;
  readonly #columns: Column[];
  #rows = 0;
  #misfits = 0;

  static under(header: string): Table | undefined {
    const words = header.length > 2_000 ? [] : header.trim().split(/\s+/);
    const isHeader = words.length >= 2 && words.every((word) => /^[%#]?[A-Z][A-Z\d_()%/:.-]*$/.test(word));
    return isHeader || /^Filesystem +\S/.test(header) ? new Table(header) : undefined;
  }

  private constructor(header: string) {
    this.#header = detached(header);
    // ps has single spaces between columns, while docker has them within names.
    this.#gap = /\S \S/.test(
      header.replace(/CONTAINER ID|IMAGE ID|\w+ (?:NODE|GATES|SEEN|MODES|VERSION|POLICY|SELECTOR)/g, ""),
    )
      ? /\s+/
      : WIDE_GAP;
    this.#columns = this.#cells(this.#header).map((name) => ({ name, values: new Map() }));
  }

  get isOpen(): boolean {
    return this.#rows < MOST_ROWS && this.#misfits <= 20 + this.#rows / 2;
  }

  add(text: string, line: number): void {
    let cells = this.#cells(text);
    if (cells.length < this.#columns.length)
      cells = text.trim().split(/\s+/).length === this.#columns.length ? text.trim().split(/\s+/) : cells;
    if (cells.length < this.#columns.length - 2 || cells.length < 2) {
      this.#misfits++;
      return;
    }
    this.#rows++;
    for (const [index, column] of this.#columns.entries()) {
      if (!column.values) continue;
      // "Up 3 hours" and "Up 2 days" are one status, as are "5 (3m ago)" and "7 (1h ago)", but not "412 (1h ago)".
      const key = (cells[index] ?? "")
        .slice(0, 40)
        .replace(/^(\d+) \(.*/, (_, times: string) => `${10 ** (times.length - 1)}+ (…)`)
        .replace(/ (?:\d|About|Less)[^(]*/, " ")
        .trim();
      const value = column.values.get(key) ?? { count: 0, rows: [] };
      if (value.count === 0) column.values.set(detached(key), value);
      if (++value.count <= ROWS_A_VALUE) value.rows.push({ line, text: detached(clip(text, WIDTH)) });
      if (column.values.size > MOST_VALUES) column.values = undefined;
    }
  }

  /** The header, the rows that differ from most, and each status column's counts. */
  describe(room: number): { lines: string[]; shown: Set<number> } | undefined {
    if (this.#rows < 10 || this.#misfits > this.#rows / 2) return undefined;
    const tallies: string[] = [];
    const odd: { line: number; text: string; rank: number }[] = [];
    for (const { name, values } of this.#columns) {
      const sorted = [...(values ?? [])].sort((a, b) => b[1].count - a[1].count);
      const isStatus = /STAT|READY|PHASE|ACTIVE|SUB|HEALTH|REASON|TYPE/.test(name);
      if (sorted.length < (isStatus ? 1 : 2) || (!isStatus && (sorted[0]?.[1].count ?? 0) < this.#rows * 0.8)) continue;
      tallies.push(
        clip(`${name}: ${sorted.map(([key, { count }]) => `${key || "(empty)"} ×${count}`).join(", ")}`, WIDTH),
      );
      for (const [, { count, rows }] of sorted.slice(1)) {
        // One row of each odd value comes before the second row of any.
        const rank = (index: number): number => index * MOST_ROWS + count + (isStatus ? 0 : 3.5 * MOST_ROWS);
        const examples = isStatus || count <= ROWS_A_VALUE ? rows : rows.slice(0, EXAMPLES_OF_MANY);
        if (count <= this.#rows * 0.2) odd.push(...examples.map((row, index) => ({ ...row, rank: rank(index) })));
      }
    }
    const rows = new Map(odd.sort((a, b) => a.rank - b.rank).map(({ line, text }) => [line, `L${line} ${text}`]));
    const heading = `Table of ${this.#rows === MOST_ROWS ? "at least " : ""}${this.#rows} rows`;
    const top = [
      heading,
      ...tallies,
      ...(rows.size > 0 ? ["Rows that differ from most:", clip(this.#header, WIDTH)] : []),
    ];
    const lines = fitting([...top, ...rows.values()], room);
    return { lines, shown: new Set([...rows.keys()].slice(0, Math.max(0, lines.length - top.length))) };
  }

  #cells(text: string): string[] {
    return text.replace(/^[\s●×]+/, "").split(this.#gap, 40);
  }
}
