import type { Process, Processes } from "../report.ts";

const PROCESS = /^(\d+) (\S+) ([\d.]+) (\d+) (\S+) (.*)$/;

export function parseProcesses(lines: string[]): Processes {
  const numbers = (label: string): number[] | undefined =>
    lines
      .find((line) => line.startsWith(`${label} `))
      ?.match(/\d+/g)
      ?.map(Number);
  const top = new Map<number, Process>();
  for (const line of lines) {
    const [, pid, user = "", cpu, kilobytes, unit, name = ""] = PROCESS.exec(line) ?? [];
    if (!pid) continue;
    top.set(Number(pid), {
      pid: Number(pid),
      user,
      // macOS gives the program's whole path.
      name: name.replace(/^\/.*\//, ""),
      unit: unit === "-" ? undefined : unit,
      cpu_percent: Math.round(Number(cpu)),
      memory_bytes: Number(kilobytes) * 1024,
    });
  }
  const [count, zombies, blocked] = numbers("count") ?? [];
  return {
    top: [...top.values()].sort((a, b) => b.cpu_percent - a.cpu_percent || b.memory_bytes - a.memory_bytes),
    count,
    zombies,
    blocked,
    cpu_percent: cpuShares(numbers("before"), numbers("after")),
  };
}

/** From two readings of /proc/stat: user, nice, system, idle, iowait, irq, softirq, steal. */
function cpuShares(before: number[] = [], after: number[] = []): Processes["cpu_percent"] {
  const spent = after.slice(0, 8).map((ticks, index) => ticks - (before[index] ?? 0));
  const total = spent.reduce((sum, ticks) => sum + ticks, 0);
  if (total <= 0) return undefined;
  const [, , , idle = 0, waiting = 0, , , stolen = 0] = spent;
  return { busy: Math.round((100 * (total - idle - waiting)) / total), stolen: Math.round((100 * stolen) / total) };
}
