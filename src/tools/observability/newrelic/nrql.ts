import { formatTime } from "../../../core/time.ts";
import { clockTime, invalid } from "../../services/fields.ts";
import { listAt, valueAt } from "../../services/reply.ts";
import type { Call, Section } from "../../services/types.ts";
import type { Row } from "../../services/views/rows.ts";
import { seriesFromRows } from "../../services/views/series.ts";
import { flatten } from "../../services/views/view.ts";
import { ACCOUNT, ask } from "./vendor.ts";

const STRINGS_AND_COMMENTS = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\/\*.*?\*\/|(?:--|\/\/)[^\n]*/gs;
const LIMITS = { rows: 100, facets: 10, max: 5_000 };

/** NRQL also has DELETE, for rules that drop data. */
export function onlyReading(query: string): string {
  const bare = query.replace(STRINGS_AND_COMMENTS, " ");
  if (/^\s*(select|from|show|with)\b/i.test(bare) && !/(?<![\w.])delete(?![\w.])/i.test(bare)) return query;
  return invalid("Only NRQL that reads is run: it starts with SELECT, FROM, SHOW or WITH, and has no DELETE.");
}

/** Runs the request's NRQL. The result is series for TIMESERIES, log lines for logs, and otherwise a table. */
export async function runNrql({ api, request }: Pick<Call<unknown>, "api" | "request">): Promise<Section> {
  const nrql = valueAt(await ask(api, request), `${ACCOUNT}.nrql`);
  const facets = valueAt<string[]>(nrql, "metadata.facets") ?? [];
  const results = listAt<Row>(nrql, "results");
  api.note(...(valueAt<string[]>(nrql, "metadata.messages") ?? []));
  const cut = limitReached(valueAt<string>(request.json, "variables.q") ?? "", results);
  if (cut) api.note(`Cut at NRQL's limit of ${cut}, so there may be more. Raise LIMIT, up to MAX.`);
  const { begin, end } = valueAt<{ begin?: number; end?: number }>(nrql, "metadata.timeWindow") ?? {};
  const about = begin && end ? `from ${clockTime(begin)} to ${clockTime(end)}` : "";

  // `facet` repeats the named attributes, where the reply has them.
  const rows = results.map(
    ({ facet, ...row }) => (facets.length > 0 && facets.every((name) => name in row) ? row : { facet, ...row }) as Row,
  );
  if (rows.length > 0 && rows.every((row) => typeof row.beginTimeSeconds === "number")) {
    const timed = rows.map(({ beginTimeSeconds, endTimeSeconds: _end, ...row }) => ({
      ...row,
      time: Number(beginTimeSeconds) * 1000,
    }));
    return { series: seriesFromRows(timed, "time", ["facet", ...facets]), about };
  }
  const dated = rows.map((row) =>
    typeof row.timestamp === "number" ? { ...row, timestamp: formatTime(row.timestamp) } : row,
  );
  if (dated.length > 0 && dated.every(({ timestamp, message }) => timestamp && typeof message === "string")) {
    return {
      logs: dated.map(({ timestamp, message, ...rest }) => ({
        time: `${timestamp}`,
        message: `${message}`,
        labels: flatten(rest),
      })),
      about,
    };
  }
  return { noun: "row", rows: dated, about, whenEmpty: "Widen SINCE, or check names with service_discover." };
}

/** The reply has no flag for a cut, so a result exactly as long as its limit is taken for one. */
function limitReached(query: string, results: Row[]): number | undefined {
  const isFaceted = results.some((row) => "facet" in row);
  if (!isFaceted && results.some((row) => "beginTimeSeconds" in row)) return undefined;
  const given = /\blimit\s+(\d+|max)\b/i.exec(query.replace(STRINGS_AND_COMMENTS, " "))?.[1];
  const limit = given ? Number(given) || LIMITS.max : isFaceted ? LIMITS.facets : LIMITS.rows;
  const found = isFaceted ? new Set(results.map(({ facet }) => JSON.stringify(facet))).size : results.length;
  return found >= limit ? limit : undefined;
}
