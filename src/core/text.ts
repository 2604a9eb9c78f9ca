import { closest, distance } from "fastest-levenshtein";

const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
// Controls, and the invisible characters that reorder or hide text. Tabs and line feeds are left.
const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function shellJoin(words: readonly string[]): string {
  return words.map(shellQuote).join(" ");
}

/** Spells out the characters that could move a terminal's cursor or hide text from a reader. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
  });
}

/** At most `length` UTF-16 units, never half a character, ending in an ellipsis when cut. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** "1 host", "1,200 hosts". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? noun : plural}`;
}

/** ` Did you mean "x"?` when one of the names is near, else nothing. */
export function suggestion(wrong: string, names: readonly string[]): string {
  if (names.length === 0 || wrong.length > 200) return "";
  const lower = wrong.toLowerCase();
  const near = closest(lower, names);
  return distance(lower, near) <= Math.max(2, wrong.length / 3) ? ` Did you mean "${near}"?` : "";
}

/** Rows as left-aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: readonly string[]): string =>
    row.map((cell, column) => (column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0))).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
