import { z } from "zod";
import { clip } from "../../core/text.ts";
import type { Figure, Point, Series } from "../api/types.ts";

const MAX_SERIES = 10;
const MAX_BUCKETS = 300;
const MAX_FLEET_CHARACTERS = 400_000;
const MAX_HOST_CHARACTERS = 4_000;

const metrics = z.object({
  series: z.array(
    z.object({
      labels: z.record(z.string(), z.string()),
      points: z.array(z.tuple([z.number(), z.number().nullable().catch(null)])),
    }),
  ),
});

const fleet = z.object({
  hosts: z.array(
    z.object({
      host: z.string(),
      status: z.string(),
      exit_code: z.number().optional(),
      stdout: z.string().default(""),
      stderr: z.string().default(""),
      message: z.string().default(""),
    }),
  ),
});

/** What the page can draw of a result's data, cut down to what a screen can show. */
export function figureOf(data: unknown): Figure | undefined {
  const series = metrics.safeParse(data).data?.series ?? [];
  if (series.some(({ points }) => points.length > 1)) {
    // The tools put the most unusual first.
    return { kind: "chart", series: series.slice(0, MAX_SERIES).map(thinned), total: series.length };
  }
  const hosts = fleet.safeParse(data).data?.hosts ?? [];
  if (hosts.length < 2) return undefined;
  const room = Math.min(MAX_HOST_CHARACTERS, Math.ceil(MAX_FLEET_CHARACTERS / hosts.length));
  const outputOf = (...streams: string[]): string => streams.flatMap((text) => text.trimEnd() || []).join("\n");
  return {
    kind: "fleet",
    hosts: hosts.map(({ stdout, stderr, message, ...row }) => ({
      ...row,
      output: clip(outputOf(message, stdout, stderr), room),
    })),
  };
}

/** Keeps each stretch's lowest point, its highest and a gap, so that no spike or outage is smoothed away. */
function thinned({ labels, points }: Series): Series {
  const marked = withGaps(points);
  const size = Math.ceil(marked.length / MAX_BUCKETS);
  const kept: Point[] = [];
  for (let start = 0; start < marked.length; start += size) {
    const bucket = marked.slice(start, start + size);
    const values = bucket.filter(([, value]) => value !== null).sort((a, b) => Number(a[1]) - Number(b[1]));
    const chosen = [values[0], values.at(-1), bucket.find(([, value]) => value === null)];
    kept.push(...bucket.filter((point) => chosen.includes(point)));
  }
  return { labels, points: kept };
}

/** Servers leave out the samples that they lack. A line across them would show values that nobody measured. */
function withGaps(points: Point[]): Point[] {
  const steps = points.map(([time], index) => time - (points[index - 1]?.[0] ?? time));
  const usual = steps.toSorted((a, b) => a - b)[Math.floor(steps.length / 2)] ?? 0;
  return points.flatMap((point, index): Point[] =>
    (steps[index] ?? 0) > usual * 1.5 ? [[point[0] - usual, null], point] : [point],
  );
}
