import { counted } from "../../../core/text.ts";
import { clockTime } from "../fields.ts";
import { figure, type Shape, shapeOf, sparkline } from "./shape.ts";
import { fitLines, flatten, type Labels, pairs, sharedFields, type View } from "./view.ts";

export interface Series {
  labels: Labels;
  /** Epoch milliseconds, oldest first. */
  times: ArrayLike<number>;
  /** NaN where there is no value. */
  values: ArrayLike<number>;
}

/** `data` holds whole series up to this many points. The stored output has the rest. */
const MOST_POINTS = 30_000;
/** How unusual it is for a series to stop or start while the others go on, on the scale of a shape's strength. */
const STOPPED = 15;

interface Summary {
  series: Series;
  shape: Shape;
  score: number;
  remarks: string[];
}

/** From `[time, value]` pairs whose values may be text, as Prometheus writes them, or null. */
export function seriesOf(labels: Labels, points: readonly (readonly unknown[])[], unitMs = 1): Series {
  const [times, values] = [new Float64Array(points.length), new Float64Array(points.length)];
  for (let index = 0; index < points.length; index++) {
    const point = points[index] as unknown[];
    times[index] = Math.round((point[0] as number) * unitMs);
    values[index] = sampleValue(point[1]);
  }
  return { labels, times, values };
}

export function sampleValue(value: unknown): number {
  const number = Number(value ?? Number.NaN);
  if (!Number.isNaN(number)) return number;
  return value === "+Inf" ? Infinity : value === "-Inf" ? -Infinity : number;
}

/** From a table with a column of epoch milliseconds: a series for each set of labels and each column of numbers. */
export function seriesFromRows(rows: readonly object[], time: string, labelNames: readonly string[]): Series[] {
  const found = new Map<string, { labels: Labels; points: [number, number][] }>();
  for (const row of rows) {
    const { [time]: at, ...fields } = flatten(row);
    const isLabel = ([name, value]: [string, string]): boolean =>
      labelNames.some((label) => name === label || name.startsWith(`${label}.`)) || Number.isNaN(Number(value));
    const entries = Object.entries(fields);
    for (const [field, value] of entries.filter((entry) => !isLabel(entry))) {
      const labels = { ...Object.fromEntries(entries.filter(isLabel)), field };
      const key = JSON.stringify(labels);
      if (!found.has(key)) found.set(key, { labels, points: [] });
      found.get(key)?.points.push([Number(at), Number(value)]);
    }
  }
  return [...found.values()].map(({ labels, points }) =>
    seriesOf(
      labels,
      points.sort(([a], [b]) => a - b),
    ),
  );
}

/** A line for each series, the most unusual first. */
export function viewSeries(heading: string, all: Series[], room: number): View {
  const start = all.reduce((time, { times }) => Math.min(time, times[0] ?? time), Infinity);
  const end = all.reduce((time, { times }) => Math.max(time, times[times.length - 1] ?? time), -Infinity);
  const ranked = rank(all, start, end);
  const shared = sharedFields(all.map(({ labels }) => labels));
  const head = [`${heading}${all.length > 1 ? ", the most unusual first" : ""}:`];
  if (pairs(shared)) head.push(`In all: {${pairs(shared)}}`);

  function lineAt(index: number): string {
    const { series, shape, remarks } = ranked[index] as Summary;
    const { count, min, mean, max, last, event } = shape;
    const levels = `min ${figure(min)} mean ${figure(mean)} max ${figure(max)} last ${figure(series.values[last] as number)}`;
    const course =
      count === 0
        ? "no finite values"
        : min === max
          ? `constant ${min}`
          : `${levels} ${sparkline(series, shape, start, end)}`;
    return `{${pairs(series.labels, shared)}} ${[course, event?.words(), ...remarks].filter(Boolean).join("; ")}`;
  }

  let points = 0;
  const kept = ranked.filter(({ series }, index) => {
    points += series.times.length;
    return points <= MOST_POINTS || index === 0;
  });
  return {
    text: fitLines(head, all.length, lineAt, room),
    listing: () => fitLines(head, all.length, lineAt, Infinity),
    data: {
      series: kept.map(({ series }) => chartable(series)),
      ...(kept.length < all.length ? { truncated: true } : {}),
    },
  };
}

function rank(all: Series[], start: number, end: number): Summary[] {
  const shapes = all.map(shapeOf);
  const filled = shapes.filter(({ count }) => count > 0);
  const usualLevel = median(filled.map(({ mean }) => mean));
  const usualRange = median(filled.map(({ min, max }) => max - min));
  const usualDistance = median(filled.map(({ mean }) => Math.abs(mean - usualLevel)));
  const largest = filled.reduce((most, { event }) => Math.max(most, event?.size ?? 0), 0);

  const summaries = all.map((series, index): Summary => {
    const shape = shapes[index] as Shape;
    const { event, mean, count } = shape;
    const breaks = breaksIn(series, shape, start, end);
    // A change counts by how much it matters, beside the series' own level and beside the other series' changes.
    const weight = event ? event.size / (event.size + Math.abs(mean) + usualRange) : 0;
    const change = event ? event.strength * weight * (1 + event.size / largest) : 0;
    const distance = Math.abs(mean - usualLevel) / (usualDistance + usualRange + Math.abs(usualLevel) / 10 || 1);
    const score = Math.max(change, breaks.length > 0 ? STOPPED : 0) + (count > 0 ? Math.log2(1 + distance) * 2 : 0);
    const missing = series.values.length - count;
    return {
      series,
      shape,
      score,
      remarks: missing > 0 ? [...breaks, `${counted(missing, "point")} null, NaN or Inf`] : breaks,
    };
  });
  return summaries.sort((a, b) => b.score - a.score || b.shape.mean - a.shape.mean);
}

/** Where a series has no points although the reply goes on. */
function breaksIn({ times }: Series, { count, first, last }: Shape, start: number, end: number): string[] {
  if (count === 0) return [];
  let [step, widest, gap] = [Infinity, 0, 0];
  for (let index = 1; index < times.length; index++) {
    const apart = (times[index] as number) - (times[index - 1] as number);
    if (apart < step) step = apart;
    if (apart > widest) [widest, gap] = [apart, index];
  }
  const noticed = Math.max(times.length > 1 ? step * 2 : 0, (end - start) / 50);
  const at = (index: number): string => clockTime(times[index] as number);
  return [
    (times[first] as number) - start > noticed && `no data before ${at(first)}`,
    widest > noticed && `no data between ${at(gap - 1)} and ${at(gap)}`,
    end - (times[last] as number) > noticed && `no data after ${at(last)}`,
  ].filter((remark) => remark !== false);
}

/** The one shape in which every service's ranges reach programs and the console. */
function chartable({ labels, times, values }: Series): { labels: Labels; points: [number, number | null][] } {
  const finite = (value: number | undefined): number | null => (Number.isFinite(value) ? (value as number) : null);
  return { labels, points: Array.from(times, (time, index) => [time, finite(values[index])]) };
}

function median(numbers: number[]): number {
  return Float64Array.from(numbers).sort()[numbers.length >> 1] ?? 0;
}
