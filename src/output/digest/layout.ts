import { clip } from "../../core/text.ts";
import { fitting, sizeOf } from "../strings.ts";
import type { Digest } from "./digest.ts";
import { type Finding, listedWithin, section } from "./findings.ts";
import { byImportance, byLeader, byOpening, type Family, fold, rarest } from "./fold.ts";
import { listProblems, REPEATED, withLargeAsOne } from "./problems.ts";
import { findKeyword } from "./severity.ts";

interface Edges {
  head: string[];
  tail: string[];
}

const ANALYSIS_LINES = 40;
const LINE_WIDTH = 400;
/** The headings of the two ends. */
const EDGE_FRAME = 90;

/** The digest as text. The budget goes to its parts by importance, and they are then put in reading order. */
export function layOut(digest: Digest, budget: number): string {
  digest.traces.close();
  const title = `Digest of ${digest.lines} line${digest.lines === 1 ? "" : "s"}, ${digest.bytes} bytes.`;
  let room = budget - title.length - 1 - EDGE_FRAME;
  const spend = (lines: string[]): string[] => {
    room -= sizeOf(lines);
    return lines;
  };
  const isWhole = digest.ends.size < Math.min(room, 200_000);
  const least = isWhole ? { head: digest.ends.first(room, room, room), tail: [] } : leastEdges(digest, room);
  spend([...least.head, ...least.tail]);

  const focused = spend(listFocus(digest, room * 0.6));
  const view = viewOf(digest, room);
  spend(view.lines);
  const families = digest.diff ? [] : familiesOf(digest, view.shown);
  const mild = families.filter(([{ severity }]) => severity < 2);
  const calm = byOpening(withLargeAsOne(mild), REPEATED).sort(byImportance);
  const isLog = view.lines.length === 0 && !isWhole;
  const isRepetitive = !digest.diff && families.length < digest.lines * 0.25 && digest.lines > ANALYSIS_LINES;
  const rare = isLog && isRepetitive ? rarest(calm, digest.lines) : [];
  const hints = calm
    .filter(({ severity }) => severity === 1)
    .sort((a, b) => Math.sign(findKeyword(b.text)) - Math.sign(findKeyword(a.text)));
  const reserve = Math.min(budget * 0.04, 250 * (rare.length + hints.length));

  const serious = families.filter(([{ severity }]) => severity >= 2);
  const problems = spend(listProblems(serious, room - reserve, digest.templates.unlisted));
  // More of a repetitive output tells nothing new, and costs tokens.
  const isSparing = isRepetitive && !digest.analysis;
  if (isSparing) room = Math.min(room, Math.max(budget * 0.2, room - budget * 0.55));
  const share = (part: number, of: number): number => Math.min(budget * part, room * of);
  const hinted = spend(section("Possible problems:", hints, share(0.15, rare.length > 0 ? 0.5 : 1)));
  const usual = digest.analysis && !isWhole ? edges(digest, ANALYSIS_LINES, ANALYSIS_LINES, budget) : least;
  const growth = sizeOf([...usual.head, ...usual.tail]) - sizeOf([...least.head, ...least.tail]);
  const [kept, owed] = growth <= room - 2 * reserve ? [usual, growth] : [least, 0];
  room -= owed;
  const unusual = spend(section("Rare lines:", rare, Math.max(share(0.2, 0.6), Math.min(room, reserve))));
  const frequent = spend(section("Most frequent:", isLog ? commonest(calm, digest.lines) : [], share(0.08, 0.3)));

  const held = sizeOf([...kept.head, ...kept.tail]);
  const [heads, tails] = !isRepetitive
    ? [budget, budget]
    : digest.analysis
      ? [ANALYSIS_LINES, ANALYSIS_LINES]
      : [10, 20];
  const edgeRoom = held + (isSparing ? share(0.2, 1) : view.lines.length > 0 && !digest.diff ? share(0.3, 1) : room);
  const grown = isWhole ? kept : edges(digest, heads, tails, edgeRoom);
  const ends = grown.tail.length >= kept.tail.length && grown.head.length >= kept.head.length ? grown : kept;

  const parts = [title, ...focused, ...view.lines, ...problems, ...hinted, ...unusual, ...frequent];
  const text = [...parts, ...(isWhole ? ["All lines:", ...ends.head] : listEdges(digest, ends))].join("\n");
  return budget > 0 ? clip(text, budget) : "";
}

function familiesOf({ templates, traces, focus }: Digest, shown: ReadonlySet<number>): Family[] {
  const lines = [...templates.byHash.values()].filter(({ count, line }) => count > 0 && !shown.has(line));
  const stacks = traceFindings(traces).filter(({ text }) => (focus?.find(text) ?? -1) < 0);
  return [...fold(lines), ...stacks.map((stack): Family => [stack])].sort(byLeader);
}

function traceFindings(traces: Digest["traces"]): Finding[] {
  return [...traces.byHash.values()].map(({ lines, line, count, severity }) => {
    return { text: lines.map(({ text }) => text).join("\n"), trace: lines, line, count, severity };
  });
}

/** A diff, a thread dump, a JSON document or a table has a summary of its own. */
function viewOf({ diff, traces, json, table, focus }: Digest, room: number): { lines: string[]; shown: Set<number> } {
  if (diff) return { lines: diff.describe(room * 0.5), shown: new Set() };
  const lines = traces.threads.count > 1 ? traces.threads.describe(room * 0.85, focus) : json?.describe(room * 0.7);
  return (lines ? undefined : table?.describe(room * 0.6)) ?? { lines: lines ?? [], shown: new Set() };
}

function listFocus({ focus, traces }: Digest, room: number): string[] {
  if (!focus) return [];
  const heading = `Focus "${clip(focus.text, 60)}": ${focus.count} matching line${focus.count === 1 ? "" : "s"}`;
  if (focus.count === 0 || traces.threads.count > 1) return fitting([heading], room);
  const stacks = traceFindings(traces).filter(({ text }) => focus.find(text) >= 0);
  const outside = (finding: Finding): boolean => !stacks.some(({ text }) => text.includes(finding.text));
  const each = [...stacks, ...focus.first.filter(outside)];
  const all = focus.count === focus.first.length ? listedWithin(each, room - heading.length - 1, ["whole"]) : undefined;
  if (all) return [heading, ...all];
  const folded = [...focus.folded.values()].filter(outside).sort(byImportance);
  return section(`${heading}, folded`, [...stacks, ...folded], room);
}

function commonest(findings: readonly Finding[], totalLines: number): Finding[] {
  const isCommon = ({ count, severity, text }: Finding): boolean =>
    severity === 0 && count >= Math.max(10, totalLines / 20) && /\p{L}/u.test(text);
  return findings
    .filter(isCommon)
    .sort((a, b) => b.count - a.count)
    .slice(0, 4);
}

/** What is shown of the ends however many problems there are: the first line and the last, and more if they are short. */
function leastEdges({ ends, lines }: Digest, room: number): Edges {
  const width = Math.floor(Math.max(2, Math.min(room / 2, Math.max(120, room * 0.03))));
  const tail = ends.last(Math.min(5, Math.max(1, lines - 1)), Math.min(room, width + 1), width);
  const headWidth = Math.min(width, 160);
  return { head: ends.first(Math.min(3, lines - tail.length), Math.min(room / 4, headWidth + 1), headWidth), tail };
}

/** The end gets more of the room than the start, and either may use what the other leaves. */
function edges({ ends, lines }: Digest, heads: number, tails: number, room: number): Edges {
  const width = Math.floor(Math.max(2, Math.min(room / 2 - 2, Math.max(LINE_WIDTH, room / Math.max(2, lines) - 2))));
  const first = ends.first(Math.min(heads, Math.ceil(lines / 2)), Math.max(room * 0.4, width + 1), width);
  const tail = ends.last(Math.min(tails, Math.max(1, lines - first.length)), room - sizeOf(first), width);
  return {
    head: lines === 1 ? first : ends.first(Math.min(heads, lines - tail.length), room - sizeOf(tail), width),
    tail,
  };
}

function listEdges({ lines, firstLine, lastLine }: Digest, { head, tail }: Edges): string[] {
  const between = lines - head.length - tail.length;
  const range = `L${firstLine + head.length}-L${lastLine - tail.length}`;
  const gap =
    between > 0 ? `… ${between} line${between === 1 ? "" : "s"} left out (${range}) …` : "… long lines are cut …";
  return [...(head.length > 0 ? ["Start:", ...head] : []), gap, ...(tail.length > 0 ? ["End:", ...tail] : [])];
}
