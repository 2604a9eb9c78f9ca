import { clockTime } from "../fields.ts";
import type { Series } from "./series.ts";

/** A spike is this many mean deviations out. Noise and daily cycles stay under 5. */
const SPIKE = 7;
/** A step is this many times the spread on either side of it. A steady slope gives 3.5. */
const STEP = 5;
const STRONGEST = 50;
const BARS = "▁▂▃▄▅▆▇█";
const SPARK_LENGTH = 16;

/** What one series did. Positions are indexes of its points. */
export interface Shape {
  count: number;
  min: number;
  max: number;
  mean: number;
  first: number;
  last: number;
  /** What stands out: how clearly, by how much, and in words. */
  event?: { strength: number; size: number; words: () => string };
}

/** Two passes and no sorting: a reply can hold millions of points. */
export function shapeOf({ times, values }: Series): Shape {
  let [count, sum, low, high, first, last] = [0, 0, -1, -1, -1, -1];
  let [min, max] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    if (!Number.isFinite(value)) continue;
    if (value < min) [min, low] = [value, index];
    if (value > max) [max, high] = [value, index];
    if (count++ === 0) first = index;
    last = index;
    sum += value;
  }
  const mean = sum / count;
  const shape = { count, min, max, mean, first, last };
  if (count < 4 || min === max) return shape;

  let [deviations, squares, seen, drift, bestGain, bestDrift, before, split] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let index = first; index <= last; index++) {
    const off = (values[index] as number) - mean;
    if (!Number.isFinite(off)) continue;
    // The variance that two levels, parted just before this point, would explain.
    const gain = seen === 0 ? 0 : (drift * drift * count) / (seen * (count - seen));
    if (gain > bestGain) {
      bestGain = gain;
      bestDrift = drift;
      before = seen;
      split = index;
    }
    deviations += Math.abs(off);
    squares += off * off;
    drift += off;
    seen++;
  }
  const at = (index: number): string => clockTime(times[index] as number);
  const [from, to] = [mean + bestDrift / before, mean - bestDrift / (count - before)];
  const step = Math.abs(to - from) / Math.sqrt(Math.max(0, squares - bestGain) / count);
  if (step >= STEP) {
    const words = (): string =>
      `${to > from ? "rose" : "fell"} from ${figure(from, 3)} to ${figure(to, 3)} at ${at(split)}`;
    return { ...shape, event: { strength: Math.min(step * 2, STRONGEST), size: Math.abs(to - from), words } };
  }
  const isUp = max - mean >= mean - min;
  const size = isUp ? max - mean : mean - min;
  const strength = Math.min(size / (deviations / count), STRONGEST);
  // Among few points even a lone spike pulls the mean deviation up to half its height over their number.
  const kind = strength >= Math.min(SPIKE, count * 0.45) && count > 6 ? (isUp ? "spike to" : "dip to") : undefined;
  const words = (): string =>
    kind
      ? `${kind} ${figure(isUp ? max : min)} at ${at(isUp ? high : low)}`
      : `${isUp ? "max" : "min"} at ${at(isUp ? high : low)}`;
  return { ...shape, event: { strength: kind ? Math.max(strength, SPIKE) : strength, size, words } };
}

/** Each bar shows the value of its stretch that is furthest from the mean, so that no spike is averaged away. */
export function sparkline(
  { times, values }: Series,
  { min, max, mean, count }: Shape,
  start: number,
  end: number,
): string {
  const length = Math.min(SPARK_LENGTH, count);
  const picks: (number | undefined)[] = Array(length).fill(undefined);
  const perBar = length / (end - start + 1);
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    const bar = Math.floor(((times[index] as number) - start) * perBar);
    if (Number.isFinite(value) && Math.abs(value - mean) >= Math.abs((picks[bar] ?? mean) - mean)) picks[bar] = value;
  }
  const height = (value: number): number => Math.round(((value - min) / (max - min)) * (BARS.length - 1));
  return picks.map((value) => (value === undefined ? "·" : BARS[height(value)])).join("");
}

/** Whole digits are never rounded away. */
export function figure(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}
