import type { Process } from "./report.ts";

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** "7.5 GiB", "252 GiB". */
export function size(bytes: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, index) => bytes >= 1024 ** index),
  );
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${UNITS[power]}`;
}

export function describeProcess({ name, pid, unit }: Process): string {
  return `${name} (pid ${pid}${unit ? `, ${unit}` : ""})`;
}
