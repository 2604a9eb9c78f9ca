import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

export interface Rounds {
  rounds?: number;
  /** Rounds that are run first and not counted. */
  warmUp?: number;
  /** Idle time before each measurement. */
  pauseMs?: number;
}

/** Times each contestant once a round, in rotating order, and gives the medians in milliseconds. */
export function medians<Name extends string>(
  contestants: Record<Name, () => unknown>,
  options?: Rounds,
): Promise<Record<Name, number>> {
  const timers = Object.entries<() => unknown>(contestants).map(([name, work]) => [name, () => timed(work)]);
  return mediansOf(Object.fromEntries(timers), options);
}

/** The same for contestants that return their own figure, to leave set-up and clean-up out of it. */
export async function mediansOf<Name extends string>(
  contestants: Record<Name, () => number | Promise<number>>,
  { rounds = 21, warmUp = 2, pauseMs = 0 }: Rounds = {},
): Promise<Record<Name, number>> {
  const entries = (Object.keys(contestants) as Name[]).map((name) => ({ name, samples: [] as number[] }));
  for (let round = 0; round < warmUp + rounds; round++) {
    const first = round % entries.length;
    for (const { name, samples } of [...entries.slice(first), ...entries.slice(0, first)]) {
      if (pauseMs > 0) await sleep(pauseMs);
      const sample = await contestants[name]();
      if (round >= warmUp) samples.push(sample);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The most memory that a process, which must still be running, has held, in megabytes. */
export function peakRssMb(pid: number): number {
  return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** With the o200k_base tokenizer. */
export function countTokens(text: string): number {
  // Loaded here, since its tables would swell every suite's process.
  return createRequire(import.meta.url)("gpt-tokenizer/encoding/o200k_base").countTokens(text);
}

/** Fails the suite on a wrong answer, which would otherwise be timed as a fast one. */
export function mustContain(text: string, wanted: string): string {
  if (!text.includes(wanted)) throw new Error(`Expected "${wanted}" in: ${text.slice(0, 1000)}`);
  return text;
}
