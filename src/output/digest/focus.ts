import { detached } from "../strings.ts";
import type { Finding } from "./findings.ts";
import { clipAround } from "./shorten.ts";
import { EXAMPLE_WIDTH } from "./templates.ts";

const MOST_KEPT = 300;

/** The lines that a caller asked about. A focus is plain words, so no focus can be slow. */
export class Focus {
  readonly text: string;
  count = 0;
  /** The first matches as they are, and the first of each wording. */
  readonly first: Finding[] = [];
  readonly folded = new Map<number, Finding>();
  readonly #alternatives: RegExp[][];

  constructor(text: string) {
    this.text = text;
    const words = (part: string): string[] => part.split(/\s+|\.\*/).filter(Boolean);
    const alternatives = text
      .split("|")
      .map(words)
      .filter((all) => all.length > 0);
    this.#alternatives = alternatives.map((all) => all.map((word) => new RegExp(RegExp.escape(word), "i")));
  }

  /** Where the text has all the words of one alternative, or -1. */
  find(text: string): number {
    const words = this.#alternatives.find((all) => all.every((word) => word.test(text)));
    return words?.[0] ? text.search(words[0]) : -1;
  }

  see(text: string, line: number, hash: number): void {
    const at = this.find(text);
    if (at < 0) return;
    const finding = (): Finding => ({
      text: detached(clipAround(text, EXAMPLE_WIDTH, at)),
      line,
      count: 1,
      severity: 0,
    });
    if (++this.count <= MOST_KEPT) this.first.push(finding());
    const same = this.folded.get(hash);
    if (same) same.count++;
    else if (this.folded.size < MOST_KEPT) this.folded.set(hash, finding());
  }
}
