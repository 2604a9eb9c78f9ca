import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Point, Series } from "../../src/web/api/types.ts";
import { shown, timeAs } from "../lib/format.ts";
import { amount, DAY, timeTicks, valueTicks } from "./scales.ts";

const HEIGHT = 170;
const MARGIN = { left: 48, right: 16, top: 8, bottom: 22 };

/** Metric ranges as lines. The legend gives the values under the pointer, else the last ones. */
export function Chart({ series, total }: { series: Series[]; total: number }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  const [pointed, setPointed] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const { start, end, ticks, x, y, paths } = useMemo(() => layOut(series, width), [series, width]);
  const times = timeTicks(start, end, Math.max(2, width / 110));
  const spacing = (times[1] ?? end) - (times[0] ?? start);
  const format = spacing >= DAY ? "day" : end - start > DAY ? "dayAndMinute" : spacing < 60_000 ? "second" : "minute";
  const names = namesOf(series);
  function onMove({ offsetX }: PointerEvent): void {
    const share = (offsetX - x(start)) / (x(end) - x(start));
    setPointed(start + Math.min(1, Math.max(0, share)) * (end - start));
  }

  return (
    <figure class="chart">
      <div ref={frame} onPointerMove={onMove} onPointerLeave={() => setPointed(undefined)}>
        <svg width={width} height={HEIGHT} role="img" aria-label={`Chart of ${names.join(", ")}`}>
          {ticks.map((value) => (
            <g key={value}>
              <line x1={x(start)} x2={x(end)} y1={y(value)} y2={y(value)} />
              <text x={MARGIN.left - 8} y={y(value) + 4} text-anchor="end">
                {amount(value, 6)}
              </text>
            </g>
          ))}
          {times.map((time) => (
            <text key={time} x={x(time)} y={HEIGHT - 4} text-anchor="middle">
              {timeAs(format, time)}
            </text>
          ))}
          {paths.map((path, index) => (
            <path key={index} class={`series-${index}`} d={path} />
          ))}
          {pointed && (
            <line class="pointer" x1={x(pointed)} x2={x(pointed)} y1={MARGIN.top} y2={HEIGHT - MARGIN.bottom} />
          )}
        </svg>
      </div>
      <figcaption>
        {series.map(({ points }, index) => (
          <span key={index} class="legend">
            <i class={`series-${index}`} />
            <span class="one-line" title={names[index]}>
              {names[index]}
            </span>
            <b>{valueAt(points, pointed ?? end)}</b>
          </span>
        ))}
        <span class="muted when">
          {total > series.length && `${series.length} of ${total} series, `}at {timeAs("dayAndMinute", pointed ?? end)}
        </span>
      </figcaption>
    </figure>
  );
}

interface Layout {
  start: number;
  end: number;
  ticks: number[];
  x(time: number): number;
  y(value: number): number;
  paths: string[];
}

function layOut(series: Series[], width: number): Layout {
  const points = series.flatMap((one) => one.points);
  const times = points.map(([time]) => time);
  const values = points.flatMap(([, value]) => value ?? []);
  const [start, end] = [Math.min(...times), Math.max(...times)];
  const ticks = values.length > 0 ? valueTicks(Math.min(...values), Math.max(...values)) : [0, 1];
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)];
  const x = (time: number): number =>
    MARGIN.left + ((time - start) / (end - start || 1)) * (width - MARGIN.left - MARGIN.right);
  const y = (value: number): number =>
    MARGIN.top + ((high - value) / (high - low)) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  // "h0" draws a dot, for a sample between two gaps.
  const step = ([time, value]: Point, before: Point | undefined): string =>
    value === null
      ? ""
      : `${typeof before?.[1] === "number" ? "L" : "M"}${x(time).toFixed(1)},${y(value).toFixed(1)}h0`;
  const paths = series.map((one) => one.points.map((point, index) => step(point, one.points[index - 1])).join(""));
  return { start, end, ticks, x, y, paths };
}

/** Each series by the labels that tell it from the others. */
function namesOf(series: Series[]): string[] {
  const differs = ([name, value]: [string, string]): boolean =>
    series.length === 1 || series.some(({ labels }) => labels[name] !== value);
  const word = ([name, value]: [string, string]): string => (name === "__name__" ? value : `${name}=${value}`);
  return series.map(({ labels }) => shown(Object.entries(labels).filter(differs).map(word).join(" ")) || "value");
}

function valueAt(points: Point[], time: number): string {
  const [first = 0, second = first] = points.map(([at]) => at);
  const [last = 0, beforeLast = last] = points.map(([at]) => at).reverse();
  if (time < first - (second - first) || time > last + (last - beforeLast)) return "–";
  const [, value] = points.reduce((best, point) =>
    Math.abs(point[0] - time) < Math.abs(best[0] - time) ? point : best,
  );
  return value === null ? "–" : amount(value);
}
