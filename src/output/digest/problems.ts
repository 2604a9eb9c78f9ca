import { countFitting, DETAILS, type Finding, listed, listedWithin } from "./findings.ts";
import { asOne, byImportance, type Family } from "./fold.ts";

/** More wordings than this mean a variable, such as a name, rather than different problems. */
export const LARGE_FAMILY = 12;
const BRIEFEST = DETAILS.at(-1) ?? "message";
/** The heading, the levels' names and the closing line. */
const FRAME = 170;

/**
 * Every distinct problem, if any form lets them fit: first lines lose their prefix, then large families fold,
 * then lines get shorter, and only then are the least severe left out.
 */
export function listProblems(families: readonly Family[], room: number, unlisted: number): string[] {
  if (families.length === 0) return [];
  const space = room - FRAME;
  const every = families.flat().sort(byImportance);
  const folded = families
    .flatMap((family) => (family.length > LARGE_FAMILY ? asOne(family) : family))
    .sort(byImportance);
  const lines =
    listedWithin(every, space * 0.6, ["whole"]) ??
    listedWithin(every, space, DETAILS.slice(1, 3)) ??
    listedWithin(folded, space * 0.6, ["whole"]) ??
    listedWithin(folded, space, DETAILS.slice(1));
  const { shown, left } = lines ? { shown: lines, left: 0 } : mostThatFit(families, space);
  const total = every.reduce((sum, { count }) => sum + count, unlisted);
  const heading = `Problems: ${every.length}${unlisted > 0 ? "+" : ""} distinct, ${total} in all (L first line, × count)`;
  const more = left > 0 || unlisted > 0 ? [`… ${left > 0 ? left : "some"} more distinct problems are not shown`] : [];
  return room < heading.length + 50 ? [] : [heading, ...shown, ...more];
}

/** One of each family comes before the second of any. The commonest few stay too: they are the bulk of the trouble. */
function mostThatFit(families: readonly Family[], room: number): { shown: string[]; left: number } {
  const leaders = families.map(asOne);
  const commonest = leaders.toSorted((a, b) => b.count - a.count).slice(0, 3);
  const ranked = [...new Set([...leaders.slice(0, 3), ...commonest, ...leaders])];
  const fitted = countFitting(ranked, room, BRIEFEST);
  if (fitted < ranked.length) {
    return { shown: listed(ranked.slice(0, fitted).sort(byImportance), BRIEFEST), left: ranked.length - fitted };
  }
  let chosen: Finding[] = leaders;
  let spare = room - listed(leaders, BRIEFEST).join("\n").length;
  for (const [index, family] of [...families.entries()].sort((a, b) => a[1].length - b[1].length)) {
    const leader = leaders[index] as Finding;
    if (family.length === 1 || family.length > LARGE_FAMILY) continue;
    const cost = listed(family, BRIEFEST).join("\n").length - listed([leader], BRIEFEST).join("\n").length;
    if (cost > spare) continue;
    spare -= cost;
    chosen = [...chosen.filter((finding) => finding !== leader), ...family];
  }
  return { shown: listed(chosen.sort(byImportance), BRIEFEST), left: 0 };
}
