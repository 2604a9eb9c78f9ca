import { clip, visible } from "../core/text.ts";

/** A result, on stdout. A terminal gets control characters spelt out; a pipe gets the text as it is. */
export function print(text: string): void {
  const shown = process.stdout.isTTY ? visible(text.replaceAll("\r\n", "\n")) : text;
  process.stdout.write(shown.endsWith("\n") ? shown : `${shown}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined));
}

/** Anything that is not a result, on stderr. */
export function warn(text: string): void {
  process.stderr.write(`${visible(text)}\n`);
}

/** Text for one cell of a table: one line, of bounded length. */
export function cell(text: string): string {
  return clip(visible(text).replace(/\s*\n\s*/g, " ⏎ "), 120);
}
