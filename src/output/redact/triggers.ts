import type { Rule } from "./rule.ts";

const WINDOW = 65_536;
const GRAM_MASK = 0x7fff;
/** English letters, the commonest first. */
const BY_FREQUENCY = "etaoinsrcldhumpfgbywvkxjqz";

interface Trigger {
  word: string;
  /** Where in the word its three indexed characters end. */
  offset: number;
  rule: Rule;
}

/**
 * Finds every rule's trigger words in one pass, by a table of three-character sequences.
 * One regular expression with as many alternatives is several times slower.
 */
export class TriggerIndex {
  readonly #slots = new Uint8Array(GRAM_MASK + 1);
  readonly #triggers: Trigger[][] = [[]];
  readonly #bytes = Buffer.allocUnsafeSlow(WINDOW);

  constructor(rules: readonly Rule[]) {
    for (const rule of rules) {
      for (const word of rule.triggers) this.#add(word.toLowerCase(), rule);
    }
  }

  scan(text: string, found: (rule: Rule, at: number) => void): void {
    const [bytes, slots] = [this.#bytes, this.#slots];
    let gram = 0;
    for (let base = 0; base < text.length; base += WINDOW) {
      // Latin-1 keeps one byte for each UTF-16 unit, so positions carry over.
      const length = bytes.write(text.slice(base, base + WINDOW), "latin1");
      for (let index = 0; index < length; index++) {
        gram = ((gram << 5) ^ ((bytes[index] as number) & 0x5f)) & GRAM_MASK;
        if (slots[gram] !== 0) this.#confirm(text, base + index, slots[gram] as number, found);
      }
    }
  }

  #confirm(text: string, position: number, slot: number, found: (rule: Rule, at: number) => void): void {
    for (const { word, offset, rule } of this.#triggers[slot] as Trigger[]) {
      const at = position - offset;
      let same = 0;
      while (same < word.length && (text.charCodeAt(at + same) | 0x20) === (word.charCodeAt(same) | 0x20)) same++;
      if (same === word.length) found(rule, at);
    }
  }

  #add(word: string, rule: Rule): void {
    const rarity = (end: number): number =>
      [...word.slice(end - 2, end + 1)].reduce((sum, letter) => sum + Math.abs(BY_FREQUENCY.indexOf(letter)), 0);
    let offset = 2;
    for (let end = 3; end < word.length; end++) if (rarity(end) > rarity(offset)) offset = end;
    let gram = 0;
    for (let index = offset - 2; index <= offset; index++)
      gram = ((gram << 5) ^ (word.charCodeAt(index) & 0x5f)) & GRAM_MASK;
    this.#slots[gram] ||= this.#triggers.push([]) - 1;
    this.#triggers[this.#slots[gram] as number]?.push({ word, offset, rule });
  }
}
