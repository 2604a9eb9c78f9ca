import type { Command } from "commander";
import { OpsbeltError } from "../core/errors.ts";
import { counted, table } from "../core/text.ts";
import { parseTime } from "../core/time.ts";
import { type AuditFilter, readAudit } from "../runtime/audit/reader.ts";
import type { AuditRecord } from "../runtime/audit/record.ts";
import { verifyAudit } from "../runtime/audit/verify.ts";
import { settingsFor } from "./context.ts";
import { EXIT } from "./exit-status.ts";
import { cell, print, printJson, warn } from "./print.ts";

const USUAL_LIMIT = 50;
const HEADER = ["TIME", "CALLER", "TOOL", "WHERE", "RISK", "DECISION", "OUTCOME", "ACTION"];

type Flags = Omit<AuditFilter, "since" | "until" | "limit"> & {
  json?: boolean;
  since?: string;
  until?: string;
  limit?: string;
};

export async function show(command: Command, { json, since, until, limit: given, ...filter }: Flags): Promise<void> {
  if (given !== undefined && !/^[1-9]\d*$/.test(given))
    throw new OpsbeltError("invalid", "--limit takes a whole number from 1.");
  const limit = given ? Number(given) : json ? undefined : USUAL_LIMIT;
  const times = { since: since ? parseTime(since) : undefined, until: until ? parseTime(until) : undefined };
  const records = readAudit((await settingsFor(command)).stateDir, { ...filter, ...times, limit }).reverse();
  if (json) return printJson(records);
  print(records.length === 0 ? "No calls match." : table([HEADER, ...records.map(row)]));
  if (!given && records.length === limit) warn(`These are the newest ${limit}. Use --limit for more.`);
}

export async function verify(command: Command): Promise<void> {
  const { records, chains, problems } = await verifyAudit((await settingsFor(command)).stateDir);
  if (problems.length === 0)
    return print(`The audit is intact: ${counted(records, "record")} in ${counted(chains, "chain")}.`);
  print(`The audit has been changed:\n${problems.join("\n")}`);
  process.exitCode = EXIT.failed;
}

function row({
  time,
  caller,
  tool,
  target,
  risk,
  decision,
  approval,
  outcome,
  exit_code,
  action,
}: AuditRecord): string[] {
  const hosts = target?.hosts?.map(({ name }) => name);
  const where = hosts && hosts.length > 3 ? counted(hosts.length, "host") : hosts?.join(",");
  return [
    time.replace(/\.\d+Z/, "Z"),
    caller,
    tool,
    where ?? target?.service ?? target?.context ?? (target ? "local" : "-"),
    risk ?? "-",
    approval ? `${approval.verdict}${approval.by ? ` by ${approval.by}` : ""}` : decision,
    exit_code === undefined ? outcome : `${outcome} (${exit_code})`,
    action,
  ].map(cell);
}
