import type { Memory, System } from "../report.ts";

type Lookup = (prefix: string) => number | undefined;

/** Each line is `SOURCE:TEXT`, from Linux's /proc and cgroups or from sysctl and vm_stat. */
export function parseSystem(lines: string[]): System {
  const text = (prefix: string): string | undefined =>
    lines.find((line) => line.startsWith(prefix))?.slice(prefix.length);
  const numbers = (prefix: string): number[] | undefined =>
    text(prefix)
      ?.match(/\d+(\.\d+)?/g)
      ?.map(Number);
  const number: Lookup = (prefix) => numbers(prefix)?.[0];
  const stalled = (resource: string): number | undefined => {
    const share = /avg60=([\d.]+)/.exec(text(`/proc/pressure/${resource}:full`) ?? "")?.[1];
    return share === undefined ? undefined : Number(share);
  };

  const [kernel = "", hostname = "", release = ""] = text("uname:")?.split(" ") ?? [];
  const [now, boot] = [number("now:"), number("kern.boottime:")];
  return {
    hostname,
    os: text("/etc/os-release:PRETTY_NAME=")?.replace(/^["']|["']$/g, "") ?? `${kernel} ${release}`.trim(),
    uptime_seconds: now && boot ? now - boot : number("/proc/uptime:"),
    cores: number("cores:") ?? number("hw.ncpu:"),
    load: (numbers("/proc/loadavg:") ?? numbers("vm.loadavg:"))?.slice(0, 3),
    memory: linuxMemory(number) ?? macMemory(number),
    stalled_percent: { memory: stalled("memory"), io: stalled("io") },
  };
}

function linuxMemory(number: Lookup): Memory | undefined {
  const bytes = (name: string): number => (number(`/proc/meminfo:${name}:`) ?? 0) * 1024;
  const total = bytes("MemTotal");
  if (total === 0) return undefined;
  const isEstimated = number("/proc/meminfo:MemAvailable:") !== undefined;
  const available = isEstimated ? bytes("MemAvailable") : bytes("MemFree") + bytes("Buffers") + bytes("Cached");
  const swap = { swap_total_bytes: bytes("SwapTotal"), swap_used_bytes: bytes("SwapTotal") - bytes("SwapFree") };

  const limit = number("memory.max:") ?? number("memory/memory.limit_in_bytes:") ?? total;
  if (limit >= total) return { total_bytes: total, available_bytes: available, limited: false, ...swap };
  const charged = number("memory.current:") ?? number("memory/memory.usage_in_bytes:") ?? 0;
  const cache = number("memory.stat:inactive_file") ?? number("memory/memory.stat:total_inactive_file") ?? 0;
  const left = Math.max(0, Math.min(available, limit - charged + cache));
  return { total_bytes: limit, available_bytes: left, limited: true, ...swap };
}

function macMemory(number: Lookup): Memory | undefined {
  const [total, page] = [number("hw.memsize:"), number("Mach Virtual Memory Statistics:")];
  if (!total || !page) return undefined;
  const pages = ["free", "inactive", "speculative"].reduce((sum, kind) => sum + (number(`Pages ${kind}:`) ?? 0), 0);
  return { total_bytes: total, available_bytes: pages * page, limited: false, swap_total_bytes: 0, swap_used_bytes: 0 };
}
