import { OpsbeltError } from "../../core/errors.ts";
import { MASK } from "../../output/redact/mask.ts";
import type { Redactor } from "../../output/redact/redactor.ts";

export interface Edit {
  old: string;
  new: string;
}

type Masker = Pick<Redactor, "text">;
type Span = [start: number, end: number];

export interface Located extends Edit {
  /** Where `old` starts. At most two are looked for. */
  places: number[];
  secrets: Span[];
}

/**
 * Finds `old`, in the file's own line endings. A match on part of a secret does not count:
 * it would let a caller guess the secret one character at a time.
 */
export function locate(text: string, edit: Edit, redactor: Masker): Located {
  const secrets = secretsIn(text, redactor);
  const splitsSecret = new Uint8Array(text.length);
  for (const [start, end] of secrets) splitsSecret.fill(1, start + 1, end);
  const placesOf = (old: string): number[] => {
    const places: number[] = [];
    for (let at = text.indexOf(old); at >= 0 && places.length < 2; at = text.indexOf(old, at + 1)) {
      if (!splitsSecret[at] && !splitsSecret[at + old.length]) places.push(at);
    }
    return places;
  };

  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  // Where endings are mixed, the caller may be spelling them out in order to mend them.
  const exact = !isCrlf && edit.old.includes("\n") ? placesOf(edit.old) : [];
  if (exact.length > 0) return { ...edit, places: exact, secrets };
  const old = withCrlf(edit.old);
  const places = placesOf(old);
  const lineEnd = text.indexOf("\n", places[0]);
  const endsInCrlf = text[(lineEnd < 0 ? text.lastIndexOf("\n") : lineEnd) - 1] === "\r";
  return { old, new: endsInCrlf ? withCrlf(edit.new) : edit.new, places, secrets };
}

function withCrlf(text: string): string {
  return text.replace(/\r?\n/g, "\r\n");
}

/** The text after the edit. Its errors never quote the file. */
export function replaceOnce(text: string, { old, new: next, places, secrets }: Located, redactor: Masker): string {
  const [at, second] = places;
  if (at === undefined) {
    const masks = secrets.length > 0 ? " Part of a masked value never matches." : "";
    throw new OpsbeltError("invalid", `old does not occur in the file. Copy it exactly, spaces included.${masks}`);
  }
  if (second !== undefined) {
    throw new OpsbeltError("invalid", "old occurs more than once in the file. Add the lines around it to pick one.");
  }
  const result = text.slice(0, at) + next + text.slice(at + old.length);

  const shift = next.length - old.length;
  const kept = secrets.flatMap(([start, end]): Span[] =>
    end <= at ? [[start, end]] : start >= at + old.length ? [[start + shift, end + shift]] : [],
  );
  if (!covers(kept.length > 0 ? secretsIn(result, redactor) : [], kept)) {
    const advice = "Leave the name or header that goes with it as it is.";
    throw new OpsbeltError("invalid", `After this edit a secret in the file would no longer be masked. ${advice}`);
  }
  return result;
}

/** Both lists are in order. */
function covers(outer: Span[], inner: Span[]): boolean {
  let index = 0;
  return inner.every(([start, end]) => {
    while ((outer[index]?.[1] ?? end) < end) index++;
    return (outer[index]?.[0] ?? Number.POSITIVE_INFINITY) <= start;
  });
}

/** The stretches that a reader sees as masks, found by laying each masked line over its original. */
function secretsIn(text: string, redactor: Masker): Span[] {
  const masked = redactor.text(text);
  if (masked === text) return [];
  const maskedLines = masked.split("\n");
  const spans: Span[] = [];
  let offset = 0;
  for (const [number, line] of text.split("\n").entries()) {
    const [lead = "", ...pieces] = maskedLines[number] === line ? [] : (maskedLines[number] ?? "").split(MASK);
    let at = lead.length;
    for (const [index, piece] of pieces.entries()) {
      const end = index === pieces.length - 1 ? line.length - piece.length : line.indexOf(piece, at + 1);
      spans.push([offset + at, offset + end]);
      at = end + piece.length;
    }
    offset += line.length + 1;
  }
  return spans;
}
