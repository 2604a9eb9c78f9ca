import type { Rule } from "./rule.ts";

const WINDOW = 65_536;
/** English letters, the commonest first. */
const BY_FREQUENCY = "etaoinsrcldhumpfgbywvkxjqz";

interface Trigger {
  word: string;
  /** Where in the word its indexed three characters start. */
  offset: number;
  rule: Rule;
}

/** Hashes the first three of four bytes, with letter case folded. */
function slotOf(bytes: number): number {
  return Math.imul(bytes & 0x5f5f5f, 0x9e3779b1) >>> 14;
}

/**
 * Finds every rule's trigger words in one pass. Each word is indexed by two overlapping runs of three characters,
 * so looking at every second position is enough. One regular expression for them all is many times slower.
 */
export class TriggerIndex {
  /** One bit a slot, so that the table stays in the processor's nearest cache. */
  readonly #used = new Int32Array(1 << 13);
  readonly #triggers = new Map<number, Trigger[]>();
  readonly #bytes = Buffer.alloc(WINDOW + 8);
  readonly #view = new DataView(this.#bytes.buffer, this.#bytes.byteOffset, this.#bytes.length);

  constructor(rules: readonly Rule[]) {
    for (const rule of rules) {
      for (const word of rule.triggers) this.#add(word.toLowerCase(), rule);
    }
  }

  scan(text: string, found: (rule: Rule, at: number) => void): void {
    for (let base = 0; base < text.length; base += WINDOW) {
      // Latin-1 keeps one byte for each UTF-16 unit, so positions carry over.
      const length = Math.min(WINDOW, this.#bytes.write(text.slice(base, base + WINDOW + 2), "latin1"));
      for (let at = this.#nextHit(0, length); at < length; at = this.#nextHit(at + 2, length)) {
        for (const { word, offset, rule } of this.#triggers.get(slotOf(this.#view.getInt32(at, true))) ?? []) {
          if (standsAt(word, text, base + at - offset)) found(rule, base + at - offset);
        }
      }
    }
  }

  #nextHit(from: number, length: number): number {
    const view = this.#view;
    const used = this.#used;
    const bit = (at: number): number => {
      const slot = slotOf(view.getInt32(at, true));
      return ((used[slot >>> 5] as number) >> slot) & 1;
    };
    let at = from;
    while (at + 8 < length && (bit(at) | bit(at + 2) | bit(at + 4) | bit(at + 6)) === 0) at += 8;
    while (at < length && bit(at) === 0) at += 2;
    return at;
  }

  #add(word: string, rule: Rule): void {
    const rarity = (start: number): number =>
      [...word.slice(start, start + 4)].reduce((sum, letter) => sum + Math.abs(BY_FREQUENCY.indexOf(letter)), 0);
    let start = 0;
    for (let next = 1; next + 4 <= word.length; next++) if (rarity(next) > rarity(start)) start = next;
    for (const offset of [start, start + 1]) {
      const pair = (word.charCodeAt(offset) & 0xff) | ((word.charCodeAt(offset + 1) & 0xff) << 8);
      // Any character may follow a word of three.
      const thirds = offset + 2 < word.length ? [word.charCodeAt(offset + 2)] : Array(128).keys();
      for (const slot of new Set([...thirds].map((third) => slotOf(pair | (third << 16))))) {
        this.#used[slot >>> 5] = (this.#used[slot >>> 5] as number) | (1 << slot);
        this.#triggers.getOrInsert(slot, []).push({ word, offset, rule });
      }
    }
  }
}

function standsAt(word: string, text: string, at: number): boolean {
  if (at < 0 || at + word.length > text.length) return false;
  for (let index = 0; index < word.length; index++) {
    if ((text.charCodeAt(at + index) | 0x20) !== (word.charCodeAt(index) | 0x20)) return false;
  }
  return true;
}
