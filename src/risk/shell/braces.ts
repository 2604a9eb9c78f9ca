import { NUMBER, UNKNOWN } from "../value.ts";
import { tooComplex } from "./parser.ts";

// Unquoted braces and commas, told apart from quoted ones.
const OPEN = "\ufde0";
const COMMA = "\ufde1";
const CLOSE = "\ufde2";
const MARKS: Record<string, string> = { "{": OPEN, ",": COMMA, "}": CLOSE };
const INNERMOST = /\ufde0([^\ufde0\ufde2]*)\ufde2/;
const MAX_WORDS = 10_000;
const MAX_LISTED = 8;

/** Unquoted source text with its escapes removed and its brace syntax marked. */
export function markBraces(text: string): string {
  return text.replace(/\\\n|\\(.)|[{,}]/gs, (found, escaped) => escaped ?? MARKS[found] ?? "");
}

export function expandBraces(marked: string): string[] {
  const words = new Set<string>();
  const pending = [marked];
  for (let steps = 0, word = pending.pop(); word !== undefined; word = pending.pop()) {
    steps += 1 + word.length / 200;
    if (steps > 2 * MAX_WORDS) throw tooComplex("a brace expansion makes more than 10,000 words");
    const group = INNERMOST.exec(word);
    if (!group) words.add(word.replaceAll(OPEN, "{").replaceAll(COMMA, ",").replaceAll(CLOSE, "}"));
    else {
      const [before, after] = [word.slice(0, group.index), word.slice(group.index + group[0].length)];
      for (const item of items(group[1] ?? "").reverse()) pending.push(before + item + after);
    }
  }
  return [...words];
}

function items(inner: string): string[] {
  if (inner.includes(COMMA)) return inner.split(COMMA);
  const [, from, to, step] = /^(-?\d+|[a-zA-Z])\.\.(-?\d+|[a-zA-Z])(\.\.-?\d+)?$/.exec(inner) ?? [];
  if (from === undefined || to === undefined) return [`{${inner}}`];
  if (/\d/.test(from + to)) {
    const listed = !step && !/\b0\d/.test(inner) && Math.abs(Number(from) - Number(to)) < MAX_LISTED;
    return listed ? range(Number(from), Number(to)).map(String) : [NUMBER];
  }
  // A range from a capital to a small letter passes through a backquote and a backslash.
  if (from < "a" !== to < "a") return [UNKNOWN];
  return range(from.charCodeAt(0), to.charCodeAt(0)).map((code) => String.fromCharCode(code));
}

function range(from: number, to: number): number[] {
  return Array.from({ length: Math.abs(to - from) + 1 }, (_, index) => from + (to < from ? -index : index));
}
