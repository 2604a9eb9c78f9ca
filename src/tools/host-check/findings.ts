import { clip, counted, shellQuote } from "../../core/text.ts";
import { describeProcess, size } from "./figures.ts";
import type { Disk, Finding, Readings, Severity } from "./report.ts";
import { ERROR_LINES, PROBE_SECONDS } from "./script.ts";

export const SEVERITIES: Severity[] = ["critical", "warning", "note"];

const OUT_OF_MEMORY = /out of memory|oom[-_ ]kill/i;

/** What is wrong, the worst first. */
export function findingsOf(readings: Readings): Finding[] {
  const all = [storage, units, memory, processor, processes, logs].flatMap((rule) => [...rule(readings)]);
  return all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

function fullness(percent: number | undefined, critical: number): Severity | undefined {
  if (percent === undefined || percent < 90) return undefined;
  return percent >= critical ? "critical" : "warning";
}

function* storage({ disks, hung_mounts, stalled_percent, not_checked }: Readings): Generator<Finding> {
  for (const mount of hung_mounts) {
    const message = `The mount ${mount} did not answer in ${PROBE_SECONDS} s. Whatever touches it may hang.`;
    yield { severity: "critical", message, next: `grep -F ${shellQuote(mount)} /proc/mounts` };
  }
  for (const disk of disks) yield* oneDisk(disk);
  if ((stalled_percent.io ?? 0) >= 20) {
    yield { severity: "warning", message: `All work waited for disks ${stalled_percent.io}% of the last minute.` };
  }
  for (const { section } of not_checked.filter(({ timed_out }) => timed_out)) {
    yield { severity: "warning", message: `Reading ${section} took over ${PROBE_SECONDS} s.` };
  }
}

function* oneDisk({ mount, used_percent, inodes_used_percent, ...disk }: Disk): Generator<Finding> {
  const folder = shellQuote(mount);
  const [space, inodes] = [fullness(used_percent, 98), fullness(inodes_used_percent, 98)];
  if (space) {
    const message = `${mount} is ${used_percent}% full: ${size(disk.free_bytes)} of ${size(disk.size_bytes)} free.`;
    // du cannot see a file that was deleted while a process holds it open.
    const deleted = `find /proc/[0-9]*/fd -lname ${shellQuote(`${mount}*(deleted)`)} ! -lname '/memfd:*' -ls`;
    yield { severity: space, message, next: `du -axk ${folder} | sort -rn | head; ${deleted} 2>/dev/null | head` };
  }
  if (inodes) {
    const message = `${mount} has used ${inodes_used_percent}% of its inodes.`;
    yield { severity: inodes, message, next: `du --inodes -xS ${folder} | sort -rn | head` };
  }
  if (disk.forced_read_only) {
    yield { severity: "critical", message: `${mount} has turned read-only.`, next: "dmesg | tail -n 50" };
  }
}

function* units({ failed_units = [] }: Readings): Generator<Finding> {
  for (const { name, state, said } of failed_units) {
    const what = `${name} ${state === "failed" ? "has failed" : "is waiting to restart"}`;
    const message = said ? `${what}. It logged: ${clip(said, 200)}` : `${what}.`;
    yield { severity: "warning", message, next: `journalctl -u ${shellQuote(name)} -n 50` };
  }
}

function* memory({ memory, stalled_percent, processes }: Readings): Generator<Finding> {
  if ((stalled_percent.memory ?? 0) >= 5) {
    yield { severity: "warning", message: `All work waited for memory ${stalled_percent.memory}% of the last minute.` };
  }
  if (!memory) return;
  const severity = fullness(100 * (1 - memory.available_bytes / memory.total_bytes), 95);
  if (!severity) return;
  const [largest] = processes?.top.toSorted((a, b) => b.memory_bytes - a.memory_bytes) ?? [];
  const left = `${size(memory.available_bytes)} of ${size(memory.total_bytes)}`;
  const holder = largest
    ? ` The largest process is ${describeProcess(largest)}, with ${size(largest.memory_bytes)}.`
    : "";
  yield { severity, message: `Memory is low: ${left} available.${holder}` };
}

function* processor({ load = [], cores, processes }: Readings): Generator<Finding> {
  const [now = 0, lately = 0] = load;
  if (cores && now >= 2 * cores && lately >= cores) {
    yield { severity: "warning", message: `Load is ${now} on ${counted(cores, "core")}.` };
  }
  const { busy = 0, stolen = 0 } = processes?.cpu_percent ?? {};
  if (stolen >= 20) yield { severity: "warning", message: `The hypervisor withholds ${stolen}% of the CPU's time.` };

  const [busiest] = processes?.top ?? [];
  if (!busiest || (busiest.cpu_percent < 80 && busy < 90)) return;
  const use = `${describeProcess(busiest)} is using ${busiest.cpu_percent}% of a core.`;
  const next = `ps -o pid,etime,time,args -p ${busiest.pid}`;
  // One busy core among many idle ones is often just a server at work.
  if (busy < 90) yield { severity: "note", message: use, next };
  else yield { severity: "warning", message: `The CPU is ${busy}% busy. ${use}`, next };
}

function* processes({ processes }: Readings): Generator<Finding> {
  const { zombies = 0, blocked = 0 } = processes ?? {};
  const next = (state: string): string => `ps -eo stat,pid,ppid,comm | grep ^${state}`;
  if (blocked >= 5) {
    yield { severity: "warning", message: `${blocked} processes are stuck waiting for I/O.`, next: next("D") };
  }
  if (zombies >= 50) yield { severity: "note", message: `${zombies} processes are zombies.`, next: next("Z") };
}

function* logs({ errors }: Readings): Generator<Finding> {
  const killed = errors?.messages.find(({ message }) => OUT_OF_MEMORY.test(message));
  if (killed) yield { severity: "warning", message: `Memory ran out: ${clip(killed.message, 200)}` };
  // A file's last lines may be of any age, so only the journal's hour makes a finding.
  if (errors?.source !== "journal" || errors.messages.length === 0) return;
  const count = errors.messages.reduce((sum, { count }) => sum + count, 0);
  const message = `${count >= ERROR_LINES ? "At least " : ""}${counted(count, "error")} in the journal's last hour.`;
  yield { severity: "note", message, next: "journalctl -p err --since=-1h" };
}
