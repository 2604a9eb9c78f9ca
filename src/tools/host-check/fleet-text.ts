import { clip, counted, table } from "../../core/text.ts";
import { formatDuration } from "../../core/time.ts";
import { SEVERITIES } from "./findings.ts";
import type { Report, Unchecked } from "./report.ts";

const STATES = ["unchecked", ...SEVERITIES, "ok"] as const;
type State = (typeof STATES)[number];
const HEADINGS = ["Host", "State", "Disk", "Memory", "Load", "Up", "Worst finding"];

/** One table, the worst hosts first. Rows that do not fit in `room` characters are counted by state. */
export function fleetText(hosts: (Report | Unchecked)[], room: number): string {
  const sorted = hosts.toSorted((a, b) => STATES.indexOf(stateOf(a)) - STATES.indexOf(stateOf(b)));
  const lines = table([HEADINGS, ...sorted.map(row)]).split("\n");
  let used = 0;
  const shown = lines.filter((line) => {
    used += line.length + 1;
    return used <= room;
  });
  const rest = sorted.slice(Math.max(0, shown.length - 1));
  return [
    `${counted(hosts.length, "host")}: ${tally(hosts)}`,
    "",
    ...shown,
    ...(rest.length > 0 ? [`and ${rest.length} more: ${tally(rest)}`] : []),
  ].join("\n");
}

function stateOf(host: Report | Unchecked): State {
  return "error" in host ? "unchecked" : (host.findings[0]?.severity ?? "ok");
}

function tally(hosts: (Report | Unchecked)[]): string {
  const counts = STATES.map((state) => [hosts.filter((host) => stateOf(host) === state).length, state] as const);
  return counts.flatMap(([count, state]) => (count > 0 ? `${count} ${state}` : [])).join(", ");
}

function row(host: Report | Unchecked): string[] {
  if ("error" in host) return [host.host, "unchecked", "-", "-", "-", "-", clip(host.error.replace(/\s+/g, " "), 160)];
  const { disks, memory, load, cores, uptime_seconds, findings } = host;
  const more = findings.length > 1 ? ` (+${findings.length - 1})` : "";
  return [
    host.host,
    stateOf(host),
    disks[0] ? `${disks[0].used_percent}%` : "-",
    memory ? `${Math.round(100 * (1 - memory.available_bytes / memory.total_bytes))}%` : "-",
    load ? `${load[0]?.toFixed(1)}${cores ? `/${cores}` : ""}` : "-",
    uptime_seconds === undefined ? "-" : formatDuration(uptime_seconds * 1000),
    clip(findings[0]?.message ?? "", 100) + more,
  ];
}
