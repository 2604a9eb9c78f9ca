import { readdirSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { atLeast, type Risk } from "../../core/risk.ts";
import { namesIn } from "../../core/state-files.ts";
import { matchesWildcard } from "../../core/wildcard.ts";
import { auditPaths, CHAIN_SUFFIX, unsealLine } from "./layout.ts";
import { linesBackwards } from "./lines.ts";
import type { AuditRecord } from "./record.ts";

/** `caller`, `tool` and `host` may hold `*`. Times are epoch milliseconds. */
export interface AuditFilter {
  caller?: string | undefined;
  tool?: string | undefined;
  host?: string | undefined;
  /** This level and above. */
  risk?: Risk | undefined;
  decision?: string | undefined;
  outcome?: string | undefined;
  since?: number | undefined;
  until?: number | undefined;
  /** Text anywhere in the record, in any letter case. */
  grep?: string | undefined;
  /** The newest so many. */
  limit?: number | undefined;
}

/** File times are coarser than record times. */
const SLACK_MS = 2_000;

/** The last word on each call that the filter matches, newest first. */
export function readAudit(stateDir: string, filter: AuditFilter = {}): AuditRecord[] {
  const { folder } = auditPaths(stateDir);
  const chains = namesIn(folder)
    .filter((name) => name.endsWith(CHAIN_SUFFIX))
    .map((name) => ({ name, changed: statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => b.changed - a.changed);

  const { limit = Number.POSITIVE_INFINITY } = filter;
  const newestFirst = (a: AuditRecord, b: AuditRecord): number => (a.time === b.time ? 0 : a.time < b.time ? 1 : -1);
  // A process whose disk filled up ends a call in a later chain than the one it began in.
  const seen = new Set<string>();
  let found: AuditRecord[] = [];
  let since = filter.since ?? 0;
  for (const { name, changed } of chains) {
    if (changed + SLACK_MS < since) break;
    let taken = 0;
    for (const record of lastWords(join(folder, name), filter.grep, seen)) {
      if (Date.parse(record.time) < since) break;
      if (record.outcome === "started" && !isBeingWritten(name)) record.outcome = "unknown";
      if (matches(record, filter) && found.push(record) && ++taken >= limit) break;
    }
    if (found.length < limit) continue;
    found = found.sort(newestFirst).slice(0, limit);
    since = Date.parse(found.at(-1)?.time ?? "");
  }
  return found.sort(newestFirst);
}

function* lastWords(file: string, grep: string | undefined, seen: Set<string>): Generator<AuditRecord> {
  const wanted = grep && JSON.stringify(grep.toLowerCase()).slice(1, -1);
  for (const line of linesBackwards(file)) {
    const id = /"call_id":"call_(\w+)"/.exec(line)?.[1];
    if (!id || seen.has(id) || !unsealLine(line)) continue;
    // A copy: a slice would keep its whole chunk of the file in memory.
    seen.add(Buffer.from(id).toString());
    if (wanted && !line.toLowerCase().includes(wanted)) continue;
    try {
      yield JSON.parse(line);
    } catch {
      // `audit verify` reports a damaged line.
    }
  }
}

function matches(record: AuditRecord, { caller, tool, host, risk, decision, outcome, until }: AuditFilter): boolean {
  const hosts = record.target?.hosts?.map(({ name }) => name) ?? [record.target?.service ?? "local"];
  return (
    (!caller || matchesWildcard(caller, record.caller)) &&
    (!tool || matchesWildcard(tool, record.tool)) &&
    (!host || hosts.some((name) => matchesWildcard(host, name))) &&
    (!risk || (record.risk !== undefined && atLeast(record.risk, risk))) &&
    (!decision || record.decision === decision) &&
    (!outcome || record.outcome === outcome) &&
    (!until || Date.parse(record.time) <= until)
  );
}

/** A process id is used again after a restart, and at once in a container. Linux can tell who holds the file. */
function isBeingWritten(chain: string): boolean {
  const pid = Number(chain.split("-")[1]);
  const holdsChain = (descriptor: string): boolean =>
    succeeds(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`).endsWith(chain));
  return succeeds(() =>
    process.platform === "linux" ? readdirSync(`/proc/${pid}/fd`).some(holdsChain) : process.kill(pid, 0),
  );
}

function succeeds(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return false;
  }
}
