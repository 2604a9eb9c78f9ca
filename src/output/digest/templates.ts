import { detached } from "../strings.ts";
import { type LineScanner, mix } from "./scanner.ts";
import { findKeyword, type Severity, severityOf } from "./severity.ts";
import { clipAround } from "./shorten.ts";
import { type Role, roleOf } from "./traces.ts";

/** Lines that have the same words. */
export interface Template {
  /** The first of them, and its number. */
  text: string;
  line: number;
  count: number;
  severity: Severity;
  role: Role;
}

export const EXAMPLE_WIDTH = 700;
/** Up to here every new wording gets a template. Past it, lines of one shape share a few. */
const UNCROWDED = 2_000;
const TEMPLATES_A_SHAPE = 16;
/** By severity, so that noise cannot take the room that a late error needs. */
const MOST_TEMPLATES = [4_000, 4_500, 5_500, 7_000, 7_500] as const;
/** A word is part of a shape once this many templates have it. The others count as variables. */
const USUAL_WORD = 8;
/** Once the room is used up, a line with this many words that no template has is still a new message. */
const NEW_WORDS = 3;
const MOST_NEW_MESSAGES = 1_000;
/** A cheap test for the levels and statuses that have no keyword. */
const MAY_BE_SEVERE = / 5\d\d |^[EF]\d|\d [EF][ /]|CRIT|SEVERE|EMERG|ERR|FTL|level"?[:=]/;
const VOCABULARY_SLOTS = 0x3ffff;

/** The distinct lines of an output, in bounded memory. */
export class Templates {
  readonly byHash = new Map<number, Template>();
  /** Problem lines that found no room. */
  unlisted = 0;
  #newMessages = 0;
  readonly #shapes = new Map<number, { latest: Template; size: number }>();
  readonly #vocabulary = new Uint8Array(VOCABULARY_SLOTS + 1);

  /** The template for a line that was just scanned and whose hash is new. */
  admit(scanner: LineScanner, text: string, line: number): Template | undefined {
    const size = this.byHash.size - this.#newMessages;
    const keyword = findKeyword(text);
    const key = size < UNCROWDED ? undefined : this.#shapeOf(scanner, text.charCodeAt(keyword) || 0);
    const shape = key === undefined ? undefined : this.#shapes.get(key);
    if (shape && shape.size >= TEMPLATES_A_SHAPE) return shape.latest;
    const isNew = size >= MOST_TEMPLATES[0] && this.#newMessages < MOST_NEW_MESSAGES && this.#hasNewWords(scanner);
    const isPlain = !isNew && keyword < 0 && size >= MOST_TEMPLATES[1] && !MAY_BE_SEVERE.test(text);
    const severity = isPlain ? 0 : severityOf(text);
    if (isNew) this.#newMessages++;
    else if (size >= MOST_TEMPLATES[severity]) {
      if (!shape && severity >= 2) this.unlisted++;
      return shape?.latest;
    }
    const template = {
      text: detached(clipAround(text, EXAMPLE_WIDTH, keyword)),
      line,
      count: 0,
      severity,
      role: roleOf(text),
    };
    this.byHash.set(scanner.hash, template);
    if (key !== undefined) this.#shapes.set(key, { latest: template, size: (shape?.size ?? 0) + 1 });
    for (const word of scanner.words.subarray(0, scanner.wordCount)) {
      const slot = mix(0, word) & VOCABULARY_SLOTS;
      this.#vocabulary[slot] = Math.min(USUAL_WORD, (this.#vocabulary[slot] as number) + 1);
    }
    return template;
  }

  #hasNewWords({ words, wordCount }: LineScanner): boolean {
    let found = 0;
    for (let index = 0; index < wordCount; index++) {
      if (this.#vocabulary[mix(0, words[index] as number) & VOCABULARY_SLOTS] === 0) found++;
    }
    return found >= NEW_WORDS;
  }

  #shapeOf({ words, wordCount }: LineScanner, keyword: number): number {
    let shape = keyword;
    for (let index = 0; index < wordCount; index++) {
      const word = words[index] as number;
      shape = mix(shape, this.#vocabulary[mix(0, word) & VOCABULARY_SLOTS] === USUAL_WORD ? word : 1);
    }
    return shape >> 1;
  }
}
