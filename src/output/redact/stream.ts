import { applyMasks, SecretFinder } from "./finder.ts";
import { MASK } from "./mask.ts";
import { ValueMasker } from "./mask-all.ts";

/** How much of an unfinished line waits for more. A secret and what gives it away fit well within it. */
const OVERLAP = 32_768;
/** More than the longest name before a trigger word. */
const NAME_ROOM = 256;

/** Redacts one stream. It is given whole lines, or the start of a line that is too long to wait for. */
export class RedactingStream {
  readonly #finder: SecretFinder;
  readonly #values: ValueMasker | undefined;
  /** A mask ran to the end of the last piece. It goes on up to the first match of this. */
  #maskUntil: RegExp | undefined;

  constructor(known: ReadonlySet<string>, maskAll: boolean) {
    this.#finder = new SecretFinder(known);
    this.#values = maskAll ? new ValueMasker() : undefined;
  }

  lines(text: string): string {
    const rest = this.#pastMask(text);
    const named = this.#values?.mask(rest) ?? rest;
    return applyMasks(named, this.#finder.find(named));
  }

  /** Gives what can be shown of an unfinished line, and the raw rest, which must lead the next call's text. */
  partOfLine(text: string): { shown: string; rest: string } {
    const line = this.#pastMask(text);
    if (line === "") return { shown: "", rest: "" };
    if (this.#values) {
      this.#maskUntil = /\n/;
      return { shown: MASK, rest: "" };
    }
    const spans = this.#finder.find(line);
    let cut = Math.max(0, line.length - OVERLAP);
    if (/[\udc00-\udfff]/.test(line[cut] ?? "")) cut++;
    let taken = 0;
    for (const [position, { anchor, start, end }] of spans.entries()) {
      if (Math.min(anchor, start) >= cut + (taken > 0 && cut === spans[taken - 1]?.end ? 0 : NAME_ROOM)) continue;
      cut = Math.max(cut, end);
      taken = position + 1;
    }
    if (cut === line.length) this.#maskUntil = /[\s"']/;
    return { shown: applyMasks(line.slice(0, cut), spans.slice(0, taken)), rest: line.slice(cut) };
  }

  #pastMask(text: string): string {
    if (!this.#maskUntil) return text;
    const end = text.search(this.#maskUntil);
    if (end < 0) return "";
    this.#maskUntil = undefined;
    return text.slice(end);
  }
}
