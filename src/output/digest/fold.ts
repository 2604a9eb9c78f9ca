import type { Finding } from "./findings.ts";
import { CALENDAR_WORD, Prefixes, wording } from "./prefix.ts";
import { hashOf, mix } from "./scanner.ts";
import { httpStatusOf } from "./severity.ts";

/** Findings that differ in one word, or only far into the line. The first leads. */
export type Family = [Finding, ...Finding[]];

const COMPARED_TOKENS = 12;
const OPENING_TOKENS = 8;
/** Three settings in a row, and all that follows. */
const FIELD_RUN = /(?: [\w.]+=\S*){3}.*/;
/** Leads the skeleton of an access log's line. */
const REQUEST = "HTTP request";
const PATHS_A_STATUS = 3;
const RARE_SHARE = 0.02;
const VARIABLES = [
  /(?<![\w/])(?:[a-z]{2,10}:\/)?\/[^\s"',;)]+/g,
  /(?<=\b(?:user|for|rhost|ruser|logname|username)[= ])(?!(?:invalid|illegal|user)\b)[\w.@-]+(?= from | by |$| +\w+=)/g,
  /(?<![\w.-])(?:[\w-]+\.){2,}(?:com|net|org|edu|local|internal|[a-z]{2})(?![\w.])/g,
  /(?<![\w-])[a-z][a-z-]*-[a-z\d]{8,10}-[a-z\d]{5}\b/g,
];

/** A message's tokens without their variable parts. */
function skeleton(text: string): string[] {
  const constant = VARIABLES.reduce((rest, variable) => rest.replace(variable, "0"), text);
  const wordsOf = (token: string): string[] =>
    (token.match(/[A-Za-z\d]+|[^ -~…]+/g) ?? []).filter(
      (word) => !/\d|^[a-f]{2}$|^[a-f]{4}$/.test(word) && !CALENDAR_WORD.test(word),
    );
  return constant.split(" ").flatMap((token) => wordsOf(token).join("-") || []);
}

/** In an access log, the client and its browser say nothing. The path counts when the server failed. */
function requestSkeleton(text: string): string[] | undefined {
  const [, method, path = ""] =
    /"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) ([^\s?]*)\S* HTTP\/[\d.]+" \d{3} /.exec(text) ?? [];
  const status = method && httpStatusOf(text);
  if (!status) return undefined;
  return [REQUEST, String(status), method, status >= 500 ? path.replace(/\w*\d\w*/g, "") : ""];
}

/** Merges the lines that say the same, and gives families in order: severe first, then rare. */
export function fold(lines: readonly Finding[]): Family[] {
  const prefixes = new Prefixes(lines.map(({ text }) => text));
  const merged = new Map<string, Finding & { tokens: string[] }>();
  for (const { text, line, count, severity } of lines) {
    const message = prefixes.split(text);
    const tokens = requestSkeleton(text) ?? skeleton(wording(message));
    const key = `${severity} ${httpStatusOf(text)} ${skeleton(message.source)} ${tokens}`;
    const same = merged.get(key);
    if (same) same.count += count;
    else merged.set(key, { text, line, count, severity, message, tokens });
  }

  const families: Family[] = [];
  const requests = new Set<Family>();
  const byKey = new Map<number, Family>();
  for (const finding of [...merged.values()].sort(byImportance)) {
    const isRequest = finding.tokens[0] === REQUEST;
    const keys = isRequest ? [Number(finding.tokens[1])] : familyKeys(finding.tokens, finding.severity);
    const family = keys.map((key) => byKey.get(key)).find(Boolean);
    if (family) family.push(finding);
    else {
      const founded: Family = [finding];
      families.push(founded);
      if (isRequest) requests.add(founded);
      for (const key of keys) byKey.set(key, founded);
    }
  }
  return families.flatMap((family) => (requests.has(family) ? commonestPaths(family) : [family])).sort(byLeader);
}

/** An outage fails every path alike, so a few of them stand for all. */
function commonestPaths(family: Family): Family[] {
  const [first, ...rest] = family.sort((a, b) => b.count - a.count).splice(PATHS_A_STATUS);
  return [...family, ...(first ? [asOne([first, ...rest])] : [])].map((finding) => [finding]);
}

export function byLeader([a]: Family, [b]: Family): number {
  return byImportance(a, b);
}

export function byImportance(a: Finding, b: Finding): number {
  return b.severity - a.severity || a.count - b.count || a.line - b.line;
}

/** One hash for each token left out in turn. */
function familyKeys(tokens: string[], severity: number): number[] {
  const hashes = tokens.slice(0, COMPARED_TOKENS).map((token, position) => mix(position + 1, hashOf(token)));
  const all = hashes.reduce((sum, hash) => sum + hash, severity);
  return hashes.length < 3 && severity > 0 ? [] : hashes.map((hash, position) => (all - hash) * 16 + position);
}

/** Merges findings whose messages start alike, and differ in labels, fields or later words, if there are more than `most`. */
export function byOpening(findings: readonly Finding[], most: number): Finding[] {
  const groups = new Map<string | Finding, Family>();
  for (const finding of findings) {
    const { message, severity, tokens } = finding;
    const words = message && tokens?.[0] !== REQUEST ? skeleton(message.body.replace(FIELD_RUN, "")) : [];
    const key = words.length < 2 ? finding : `${severity} ${words.slice(0, OPENING_TOKENS)}`;
    if (!groups.get(key)?.push(finding)) groups.set(key, [finding]);
  }
  return [...groups.values()].flatMap((group) => (group.length > most ? asOne(group) : group));
}

/** A family as one finding. */
export function asOne([leader, ...others]: Family): Finding {
  const count = others.reduce((sum, other) => sum + other.count, leader.count);
  const differences = others.flatMap(({ tokens, variants = [] }) => [
    tokens?.find((token) => !leader.tokens?.includes(token)) ?? "",
    ...variants,
  ]);
  const variants = [...(leader.variants ?? []), ...differences];
  return others.length === 0 ? leader : { ...leader, count, variants };
}

/** Uncommon lines that have no sign of trouble, those with the most unusual words first. */
export function rarest(findings: readonly Finding[], totalLines: number): Finding[] {
  const wordsOf = ({ tokens }: Finding): Set<string> => new Set(tokens?.flatMap((token) => token.split("-")));
  const lineCounts = new Map<string, number>();
  for (const finding of findings) {
    for (const word of wordsOf(finding)) lineCounts.set(word, (lineCounts.get(word) ?? 0) + finding.count);
  }
  const surprise = (finding: Finding): number =>
    [...wordsOf(finding)]
      .map((word) => Math.log(totalLines / (lineCounts.get(word) ?? 1)))
      .sort((a, b) => b - a)
      .slice(0, 5)
      .reduce((sum, part) => sum + part, 0);
  const most = Math.max(2, totalLines * RARE_SHARE);
  // A new mix of usual words, such as one more user on one more table, is not rare.
  const hasOwnWord = (finding: Finding): boolean =>
    [...wordsOf(finding)].some(
      (word) => (lineCounts.get(word) ?? 0) <= Math.min(most, Math.max(10, 3 * finding.count)),
    );
  return findings
    .filter((finding) => finding.severity === 0 && finding.count <= most && hasOwnWord(finding))
    .map((finding) => ({ finding, score: surprise(finding) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ finding }) => finding);
}
