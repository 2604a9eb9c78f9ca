import { countFitting, DETAILS, type Detail, type Finding, listed, listedWithin } from "./findings.ts";
import { asOne, byImportance, byOpening, type Family } from "./fold.ts";

interface Listing {
  lines: string[];
  distinct: number;
}

/** More wordings than this mean a variable, such as a name, rather than different problems. */
const LARGE_FAMILY = 12;
/** Up to this many wordings of one message are listed apart while there is room. */
export const REPEATED = 3;
const BRIEFEST = DETAILS.at(-1) ?? "message";
/** The heading, the levels' names and the closing line. */
const FRAME = 170;

/**
 * Every distinct problem, if any form lets them fit: first lines lose their prefix, then repeated messages and large families fold,
 * then lines get shorter, and only then are the least severe left out.
 */
export function listProblems(families: readonly Family[], room: number, unlisted: number): string[] {
  if (families.length === 0) return [];
  const space = room - FRAME;
  const every = families.flat().sort(byImportance);
  const unrepeated = byOpening(every, REPEATED).sort(byImportance);
  const small = withLargeAsOne(families);
  const folded = byOpening(small, REPEATED).sort(byImportance);
  const fewest = byOpening(small, 1).sort(byImportance);
  const attempt = (findings: Finding[], within: number, details: readonly Detail[]): Listing | undefined => {
    const lines = listedWithin(findings, within, details);
    return lines && { lines, distinct: findings.length };
  };
  const { lines, distinct = fewest.length } =
    attempt(every, space * 0.6, ["whole"]) ??
    attempt(unrepeated, space, DETAILS.slice(1, 3)) ??
    attempt(folded, space * 0.6, ["whole"]) ??
    attempt(folded, space, DETAILS.slice(1, 5)) ??
    attempt(fewest, space, DETAILS.slice(1)) ??
    {};
  const chosen = lines ? fewest : mostThatFit(families, fewest, space);
  const [shown, left] = [lines ?? listed(chosen, BRIEFEST), fewest.length - chosen.length];
  const total = every.reduce((sum, { count }) => sum + count, unlisted);
  const heading = `Problems: ${distinct}${unlisted > 0 ? "+" : ""} distinct, ${total} in all (L first line, × count)`;
  const more = left > 0 || unlisted > 0 ? [`… ${left > 0 ? left : "some"} more distinct problems are not shown`] : [];
  return room < heading.length + 50 ? [] : [heading, ...shown, ...more];
}

export function withLargeAsOne(families: readonly Family[]): Finding[] {
  return families.flatMap((family) => (family.length > LARGE_FAMILY ? asOne(family) : family));
}

/** One of each family comes before the second of any. The commonest few stay too: they are the bulk of the trouble. */
function mostThatFit(families: readonly Family[], findings: readonly Finding[], room: number): Finding[] {
  const places = new Map(families.flatMap((family) => family.map(({ line }, place) => [line, place] as const)));
  const turn = ({ line }: Finding): number => Math.min(places.get(line) ?? 0, LARGE_FAMILY);
  const commonest = findings.toSorted((a, b) => b.count - a.count).slice(0, 3);
  const inTurn = findings.toSorted((a, b) => turn(a) - turn(b));
  const ranked = [...new Set([...inTurn.slice(0, 3), ...commonest, ...inTurn])];
  return ranked.slice(0, countFitting(ranked, room, BRIEFEST)).sort(byImportance);
}
