import { suggestion } from "../../core/text.ts";
import type { Api } from "../services/api.ts";
import { nameRows, needName } from "../services/discover.ts";
import { segment } from "../services/endpoint.ts";
import { rangeOf } from "../services/fields.ts";
import { listAt, malformed, required, valueAt } from "../services/reply.ts";
import type { DiscoverArgs, Fields, Operation, Request, Section } from "../services/types.ts";
import { sampleValue, seriesOf } from "../services/views/series.ts";
import type { Labels } from "../services/views/view.ts";

// What Prometheus, VictoriaMetrics and Loki have in common: the reply's envelope, selectors and label lists.

type Sample = [number, string];
type Histogram = [number, { count: string; sum: string }];

interface Result {
  metric?: Labels;
  value?: Sample;
  values?: Sample[];
  histogram?: Histogram;
  histograms?: Histogram[];
}

/** How a service of this family lists labels. */
export interface LabelApi {
  prefix: string;
  /** The query field that takes a selector. */
  selector: string;
  time: (time: number) => string | number;
}

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g;
const NOT_METRICS = /\{[^{}]*\}|\[[^[\]]*\]|\b(by|without|on|ignoring|group_left|group_right)\s*\([^()]*\)/gi;
const KEYWORDS = /^(and|or|unless|bool|offset|atan2|group_left|group_right|inf|nan|default|if|ifnot|limit)$/i;
const MOST_HINTS = 3;

export function errorInEnvelope(reply: unknown): string | undefined {
  return valueAt(reply, "status") === "error" ? (valueAt<string>(reply, "error") ?? "no reason given") : undefined;
}

export function noteWarnings(reply: unknown, api: Api): void {
  if (valueAt(reply, "isPartial") === true)
    api.note("Partial: some storage nodes did not answer, so series are missing.");
  for (const warning of valueAt<string[]>(reply, "warnings") ?? [])
    api.note(`Warning, so this may be partial: ${warning}`);
  for (const info of valueAt<string[]>(reply, "infos") ?? []) api.note(String(info));
}

/** A matrix, a vector, a scalar or a string. */
export function metricSection(reply: unknown, query: string, api: Api): Section {
  const type = required<string>(reply, "data.resultType");
  if (type === "scalar" || type === "string")
    return { noun: type, rows: [{ __value__: required(reply, "data.result.1") }] };
  if (type !== "matrix" && type !== "vector") throw malformed(`its result is a ${type}`);
  const results = listAt<Result>(reply, "data.result");
  if (results.some((result) => result.histograms)) api.note("Native histograms are shown by their counts.");
  if (type === "matrix") {
    const samples = (result: Result): unknown[][] =>
      result.histograms?.map(([time, { count }]) => [time, count]) ?? listAt<Sample>(result, "values");
    return { series: results.map((result) => seriesOf(result.metric ?? {}, samples(result), 1000)) };
  }
  const rows = results.map((result) => {
    const { count, sum } = result.histogram?.[1] ?? {};
    const value = result.histogram ? `count ${count}, sum ${sum}` : required<string>(result, "value.1");
    // No label can have this name. Plain `value`, beside a label such as name="db-password", would be masked.
    return { ...result.metric, __value__: value };
  });
  const size = ({ __value__: value }: { __value__: string }): number => sampleValue(value) || 0;
  if (!/\b(sort\w*|bottomk)\s*\(/.test(query)) rows.sort((a, b) => size(b) - size(a));
  return { noun: "series", plural: "series", rows };
}

export function labelListing(
  labelApi: LabelApi,
  noun: string,
  label?: (args: DiscoverArgs) => string,
): Operation<DiscoverArgs> {
  return {
    request: (args, { time }) =>
      labelRequest(labelApi, label?.(args), {
        start: time(args.start, labelApi.time),
        end: time("now", labelApi.time),
        [labelApi.selector]: args.match,
      }),
    async run({ args, api, request, now }) {
      const reply = await api.send(request);
      noteWarnings(reply, api);
      return nameRows(noun, namesIn(reply), rangeOf(args.start, "now", now).about);
    },
  };
}

export function labelName(args: DiscoverArgs): string {
  return needName(args, "the label whose values you want");
}

/** Why a query may have matched nothing: names and values in it that the service does not know. */
export async function nearNames(query: string, labelApi: LabelApi, api: Api, hasMetrics: boolean): Promise<string> {
  const now = Date.now();
  const week = { start: labelApi.time(now - 7 * 86_400_000), end: labelApi.time(now) };
  const list = (label?: string): Promise<string[] | undefined> =>
    api.aside(async (aside) => namesIn(await aside.send(labelRequest(labelApi, label, week))));
  const unknown = (what: string, name: string, known: string[]): string => {
    const some = known.length > 0 ? ` Known: ${known.slice(0, 8).join(", ")}${known.length > 8 ? ", …" : "."}` : "";
    return `${what} ${JSON.stringify(name)} was not seen in the last 7 days.${suggestion(name, known) || some}`;
  };
  const wanted = [...(hasMetrics ? metricNames(query) : []).map((name) => ["__name__", name]), ...equalities(query)];
  const hints = wanted.slice(0, MOST_HINTS).map(async ([label = "", value = ""]) => {
    const values = await list(label);
    if (!values || values.includes(value)) return "";
    if (label === "__name__") return unknown("The metric", value, values);
    return values.length > 0
      ? unknown(`The ${label}`, value, values)
      : unknown("The label", label, (await list()) ?? []);
  });
  return (await Promise.all(hints)).filter(Boolean).join("\n") || "Try a wider time range, or service_discover.";
}

function labelRequest({ prefix }: LabelApi, label: string | undefined, query: Fields): Request {
  return { path: label === undefined ? `${prefix}/labels` : `${prefix}/label/${segment(label)}/values`, query };
}

/** Loki leaves `data` out when there are none. */
function namesIn(reply: unknown): string[] {
  required(reply, "status");
  return valueAt(reply, "data") === undefined ? [] : listAt<string>(reply, "data");
}

function metricNames(query: string): string[] {
  const bare = query.replace(QUOTED, '""').replace(NOT_METRICS, " ");
  const names = bare.match(/(?<![\w:.])[a-z_:][\w:.]*(?![\w:.]|\s*\()/gi) ?? [];
  return [...new Set(names)].filter((name) => !KEYWORDS.test(name));
}

function equalities(query: string): string[][] {
  return [...query.matchAll(/[{,]\s*(\w+)\s*=\s*"([^"\\]+)"/g)].map((match) => match.slice(1));
}
