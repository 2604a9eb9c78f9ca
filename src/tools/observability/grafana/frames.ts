import { formatTime } from "../../../core/time.ts";
import type { Api } from "../../services/api.ts";
import { required } from "../../services/reply.ts";
import type { Section } from "../../services/types.ts";
import type { LogLine } from "../../services/views/logs.ts";
import type { Row } from "../../services/views/rows.ts";
import { type Series, seriesOf } from "../../services/views/series.ts";
import type { Labels } from "../../services/views/view.ts";

interface Frame {
  schema?: {
    fields?: { name: string; type?: string; labels?: Labels }[];
    meta?: { notices?: { text?: string }[] };
  };
  data?: { values?: unknown[][] };
}

/** Grafana answers in columns. A time with numbers is series, Loki's `Line` is logs, and the rest is a table. */
export function frameSections(reply: unknown, api: Api): Section[] {
  const { frames = [] } = required<{ frames?: Frame[] }>(reply, "results.A");
  const series: Series[][] = [];
  const logs: LogLine[][] = [];
  const rows: Row[][] = [];
  for (const { schema, data } of frames) {
    for (const { text } of schema?.meta?.notices ?? []) api.note(`Warning, so this may be partial: ${text}`);
    const columns = (schema?.fields ?? []).map((field, index) => ({ ...field, values: data?.values?.[index] ?? [] }));
    const column = (...names: string[]): unknown[] | undefined =>
      columns.find(({ name }) => names.includes(name))?.values;
    const clock = columns.find(({ type }) => type === "time");
    const times = clock?.values as number[] | undefined;
    const others = columns.filter(({ values }) => values !== times);
    const [lines, labels] = [column("Line", "body"), column("labels") as Labels[] | undefined];
    // As in Grafana, SQL gives series by naming a column "time". Orders with a date and an id are records.
    const isOverTime = /^time$/i.test(clock?.name ?? "") || others.some((other) => other.labels);
    if (!columns[0]?.values.length) continue;
    if (times && lines && labels) {
      logs.push(
        times.map((time, at) => ({
          time: new Date(time).toISOString(),
          message: String(lines[at]),
          labels: labels[at] ?? {},
        })),
      );
    } else if (times && isOverTime && others.length > 0 && others.every(({ type }) => type === "number")) {
      const order = [...times.keys()].sort((a, b) => (times[a] as number) - (times[b] as number));
      const named = (name: string, own?: Labels): Labels => (others.length > 1 || !own ? { field: name, ...own } : own);
      series.push(
        others.map(({ name, labels: own, values }) =>
          seriesOf(
            named(name, own),
            order.map((at) => [times[at], values[at]]),
          ),
        ),
      );
    } else {
      const cell = (type: string | undefined, value: unknown): unknown =>
        type === "time" && typeof value === "number" ? formatTime(value) : value;
      rows.push(
        columns[0].values.map((_, at) =>
          Object.fromEntries(columns.map(({ name, type, values }) => [name, cell(type, values[at])])),
        ),
      );
    }
  }
  return [
    ...(logs.length > 0 ? [{ logs: logs.flat().sort((a, b) => Date.parse(a.time) - Date.parse(b.time)) }] : []),
    ...(rows.length > 0 ? [{ noun: "row", rows: rows.flat() }] : []),
    ...(series.length > 0 || logs.length + rows.length === 0 ? [{ series: series.flat() }] : []),
  ];
}
