import type { Api } from "../../services/api.ts";
import type { Section } from "../../services/types.ts";
import type { Row } from "../../services/views/rows.ts";
import { seriesFromRows } from "../../services/views/series.ts";

/** Fewer buckets read better as a table. */
const FEWEST_POINTS = 12;

type Node = Record<string, unknown>;

/** Each aggregation as a table with a row for each innermost bucket, or as series when it runs over time. */
export function aggregationSections(aggregations: Node, asked: Node, api: Api): Section[] {
  return Object.entries(aggregations).map(([name, node]): Section => {
    const keys: string[] = [];
    const rows = rowsOf(name, node as Node, {}, keys, api);
    const time = keys.find((key) => isDateHistogram(key, asked));
    const about = `of the aggregation ${name}`;
    const timeOf = (row: Row): number =>
      time && /^\d{4}-.*(Z|[+-]\d\d:\d\d)$/.test(`${row[time]}`) ? Date.parse(`${row[time]}`) : Number.NaN;
    if (!time || rows.length < FEWEST_POINTS || rows.some((row) => Number.isNaN(timeOf(row))))
      return { noun: "row", rows, about };
    return {
      series: seriesFromRows(
        rows.map((row) => ({ ...row, [time]: timeOf(row) })),
        time,
        keys,
      ),
      about,
    };
  });
}

function rowsOf(name: string, node: Node, parent: Row, keys: string[], api: Api): Row[] {
  const { buckets, sum_other_doc_count: others, after_key: next } = node;
  if (typeof buckets !== "object" || buckets === null) return bucketRows(node, parent, keys, api, name);
  if (!keys.includes(name)) keys.push(name);
  if (Number(others) > 0) api.note(`Partial: ${name} has only its top buckets. Raise its size for the others.`);
  if (next) api.note(`${name} may have more buckets: set its "after" to ${JSON.stringify(next)}.`);
  return Object.entries(buckets as Record<string, Node>).flatMap(
    ([label, { key = label, key_as_string, ...bucket }]) => {
      return bucketRows(bucket, { ...parent, [name]: key_as_string ?? key }, keys, api);
    },
  );
}

/** A bucket's own figures, joined to the rows of the aggregations within it. */
function bucketRows(bucket: Node, parent: Row, keys: string[], api: Api, name?: string): Row[] {
  const figures: Row = name && "value" in bucket ? { [name]: figureOf(bucket) } : {};
  const inner: [string, Node][] = [];
  for (const [key, value] of name && "value" in bucket ? [] : Object.entries(bucket)) {
    const node = typeof value === "object" && value !== null ? (value as Node) : undefined;
    if (node?.buckets) inner.push([key, node]);
    else figures[key] = node && "value" in node ? figureOf(node) : value;
  }
  const { doc_count: _outer, ...carried } = figures;
  const rows = inner.flatMap(([key, node]) => rowsOf(key, node, { ...parent, ...carried }, keys, api));
  return rows.length > 0 ? rows : [{ ...parent, ...figures }];
}

function figureOf({ value, value_as_string }: Node): unknown {
  return value_as_string ?? value;
}

function isDateHistogram(name: string, asked: unknown): boolean {
  if (typeof asked !== "object" || asked === null) return false;
  const own = (asked as Record<string, Node | undefined>)[name];
  return (
    Boolean(own?.date_histogram ?? own?.auto_date_histogram) ||
    Object.values(asked).some((inner) => isDateHistogram(name, inner))
  );
}
