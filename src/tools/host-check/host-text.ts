import { clip, counted, table } from "../../core/text.ts";
import { formatDuration } from "../../core/time.ts";
import { size } from "./figures.ts";
import { type Errors, type Finding, type Listener, LOCAL, type Report } from "./report.ts";

const SHOWN = { findings: 12, disks: 12, ports: 30, errors: 8 };

/** One host's report: findings, then a short section for each reading. `data` has what is left out. */
export function hostText(report: Report): string {
  const { host, hostname, findings, not_checked } = report;
  const name = host === LOCAL ? `This machine (${hostname})` : host;
  const skipped = not_checked.map(({ section, reason }) => `${section} (${reason})`);
  return [
    [`${name}: ${findings.length === 0 ? "no findings" : counted(findings.length, "finding")}`],
    first(SHOWN.findings, findings).map(findingText),
    summary(report),
    disks(report),
    processes(report),
    report.errors ? errors(report.errors) : [],
    skipped.length > 0 ? [`Not checked: ${skipped.join("; ")}.`] : [],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** The first items and, in words, how many more there are. */
function first<Item>(limit: number, items: Item[]): (Item | string)[] {
  return items.length > limit ? [...items.slice(0, limit), `and ${items.length - limit} more`] : items;
}

function findingText(finding: Finding | string): string {
  if (typeof finding === "string") return finding;
  const next = finding.next ? `\n${" ".repeat(10)}Next: ${finding.next}` : "";
  return `${finding.severity.toUpperCase().padEnd(10)}${finding.message}${next}`;
}

function summary({ os, uptime_seconds, load, cores, memory, processes, failed_units, listening }: Report): string[] {
  const rows = [["System", uptime_seconds === undefined ? os : `${os}, up ${formatDuration(uptime_seconds * 1000)}`]];
  if (load) {
    const busy = processes?.cpu_percent ? `, ${processes.cpu_percent.busy}% busy now` : "";
    rows.push([
      "Load",
      `${load.map((value) => value.toFixed(2)).join(" ")}${cores ? ` on ${counted(cores, "core")}` : ""}${busy}`,
    ]);
  }
  if (memory) {
    const { available_bytes, total_bytes, limited, swap_total_bytes, swap_used_bytes } = memory;
    const swap = swap_total_bytes > 0 ? `; ${size(swap_used_bytes)} of ${size(swap_total_bytes)} swap used` : "";
    rows.push([
      "Memory",
      `${size(available_bytes)} of ${size(total_bytes)} available${limited ? " (container limit)" : ""}${swap}`,
    ]);
  }
  if (failed_units)
    rows.push([
      "Failed units",
      first(
        SHOWN.findings,
        failed_units.map(({ name }) => name),
      ).join(", ") || "none",
    ]);
  if (listening) rows.push(["TCP ports", first(SHOWN.ports, listening.map(portText)).join(", ") || "none"]);
  return [table(rows)];
}

function portText({ address, port, process, pid }: Listener): string {
  return `${address === "*" ? "" : `${address}:`}${port}${process ? ` ${process}[${pid}]` : ""}`;
}

function disks({ disks }: Report): string[] {
  // A machine has many file systems in memory, and they matter only as they fill.
  const worthShowing = disks.filter(
    (disk) => disk.type !== "tmpfs" || Math.max(disk.used_percent, disk.inodes_used_percent ?? 0) >= 50,
  );
  if (worthShowing.length === 0) return [];
  const rows = first(SHOWN.disks, worthShowing).map((disk) => {
    if (typeof disk === "string") return [disk];
    const inodes = disk.inodes_used_percent === undefined ? "-" : `${disk.inodes_used_percent}%`;
    return [clip(disk.mount, 60), `${disk.used_percent}%`, size(disk.free_bytes), size(disk.size_bytes), inodes];
  });
  return [table([["Disk", "Used", "Free", "Size", "Inodes"], ...rows])];
}

function processes({ processes }: Report): string[] {
  if (!processes || processes.top.length === 0) return [];
  const rows = processes.top.map(({ name, cpu_percent, memory_bytes, pid, user, unit = "" }) => [
    clip(name, 30),
    `${cpu_percent}%`,
    size(memory_bytes),
    String(pid),
    user,
    clip(unit, 60),
  ]);
  const unitHeading = processes.top.some(({ unit }) => unit) ? "Unit" : "";
  return [table([["Process", "CPU", "Memory", "PID", "User", unitHeading], ...rows])];
}

function errors({ source, messages }: Errors): string[] {
  const where = source === "journal" ? "in the journal's last hour" : `near the end of ${source}`;
  if (messages.length === 0) return [`No errors ${where}.`];
  const lines = messages.map(({ message, count }) => clip(message, 200) + (count > 1 ? ` (${count} times)` : ""));
  return [`Errors ${where}, newest first`, ...first(SHOWN.errors, lines)];
}
