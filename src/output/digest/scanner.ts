// First in the file, where the bundler writes their values in place. Otherwise each is loaded for every byte.
const DIGIT = 1;
const HEX_LETTER = 2;
const LETTER = 4;

const TAB = 9;
const NEWLINE = 10;
const SPACE = 32;
/** Opens syslog's priority, `<3>`. */
const LESS_THAN = 60;

const KEEPS_NUMBER = 1;
const METHOD = 2;

const SLOTS = 4_095;
/** Only this much of a line decides its template. */
export const SCANNED_BYTES = 2_000;

/** Words after which a small number is part of the message, not a variable. */
const NUMBER_MATTERS =
  "level PRIORITY severity status Status code Code statusCode errno exit rc errors failed failures";
const METHODS = "GET POST PUT PATCH DELETE HEAD OPTIONS";

export function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function hashOf(word: string): number {
  let hash = 0;
  for (let index = 0; index < word.length; index++) hash = (Math.imul(hash, 131) + word.charCodeAt(index)) | 0;
  return hash;
}

/**
 * Hashes a line's words and skips its variables: numbers, hexadecimal, and any word with a digit in it.
 * Every byte of every output passes through here, so it works on bytes and allocates nothing.
 */
export class LineScanner {
  /** Of the last line scanned. It fits a small integer, which a Map looks up fastest. */
  hash = 0;
  readonly words = new Int32Array(SCANNED_BYTES);
  wordCount = 0;
  readonly #classes = new Uint8Array(256);
  readonly #specialWords = new Int32Array(SLOTS + 1);
  readonly #specialKinds = new Uint8Array(SLOTS + 1);

  constructor() {
    this.#classes.fill(DIGIT, 48, 58).fill(LETTER, 65, 91).fill(LETTER, 97, 123);
    this.#classes.fill(HEX_LETTER, 65, 71).fill(HEX_LETTER, 97, 103);
    for (const [words, kind] of [[NUMBER_MATTERS, KEEPS_NUMBER] as const, [METHODS, METHOD] as const]) {
      for (const hash of words.split(" ").map(hashOf)) {
        this.#specialWords[hash & SLOTS] = hash;
        this.#specialKinds[hash & SLOTS] = kind;
      }
    }
  }

  /** Gives the position where it stopped: the line's end, unless the line is long. */
  scan(bytes: Uint8Array, start: number): number {
    const classes = this.#classes;
    const words = this.words;
    const limit = Math.min(bytes.length, start + SCANNED_BYTES);
    const first = bytes[start] as number;
    // Indentation marks a stack frame, and klog's level is the letter before the date.
    let hash = first === SPACE || first === TAB ? 1 : first > 64 && first < 91 ? first : 0;
    let count = 0;
    let previousKind = 0;
    let awaitsStatus = false;
    let at = start;
    while (at < limit) {
      let byte = bytes[at] as number;
      let kind = classes[byte] as number;
      if (kind === 0) {
        if (byte === NEWLINE) break;
        if (byte > 127) hash = mix(hash, byte);
        at++;
        continue;
      }
      if (kind === DIGIT && previousKind === 0 && !awaitsStatus && first !== LESS_THAN) {
        while (++at < limit && classes[bytes[at] as number] !== 0);
        continue;
      }
      const from = at;
      let word = 0;
      let seen = 0;
      do {
        word = (Math.imul(word, 131) + byte) | 0;
        seen |= kind;
        if (++at === limit) break;
        byte = bytes[at] as number;
        kind = classes[byte] as number;
      } while (kind !== 0);

      let kept = (seen & DIGIT) === 0 && (seen !== HEX_LETTER || (at - from === 1 && bytes[from - 1] === SPACE));
      if (seen === DIGIT && at - from <= 3) {
        const isStatus: boolean = awaitsStatus && at - from === 3 && bytes[from - 1] === SPACE && byte <= SPACE;
        kept = isStatus || previousKind === KEEPS_NUMBER || (first === LESS_THAN && from === start + 1);
        awaitsStatus &&= !isStatus;
      }
      previousKind = 0;
      if (!kept) continue;
      hash = mix(hash, word);
      words[count++] = word;
      if (this.#specialWords[word & SLOTS] === word) previousKind = this.#specialKinds[word & SLOTS] as number;
      if (previousKind === METHOD) awaitsStatus = true;
    }
    this.hash = hash >> 1;
    this.wordCount = count;
    return at;
  }
}
