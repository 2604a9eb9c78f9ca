import { formatDuration, parseDuration, parseTime } from "../../core/time.ts";
import type { Tool } from "../../runtime/tool.ts";
import {
  clockTime,
  invalid,
  maybe,
  type Range,
  rangeOf,
  seconds,
  TIME_SPELLINGS,
  usually,
  words,
} from "../services/fields.ts";
import { listAt, required, valueAt } from "../services/reply.ts";
import { type ArgsOf, serviceTool } from "../services/tool.ts";
import type { DiscoverArgs, Operation, Vendor } from "../services/types.ts";
import {
  errorInEnvelope,
  type LabelApi,
  labelListing,
  labelName,
  metricSection,
  nearNames,
  noteWarnings,
} from "./promql.ts";

const LABELS: LabelApi = { prefix: "/api/v1", selector: "match[]", time: seconds };
const USUAL_POINTS = 500;
/** Prometheus refuses more. */
const MOST_POINTS = 11_000;
const STEP_SECONDS = [1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400];
/** Proxies refuse long URLs. */
const LONGEST_GET = 1_500;

const alerts: Operation<DiscoverArgs> = {
  request: () => ({ path: "/api/v1/alerts" }),
  async run({ api, request, service }) {
    type Alert = { state: string; activeAt: string; labels: object; annotations?: { summary?: string } };
    const found = listAt<Alert>(await api.send(request), "data.alerts");
    const rows = found.map(({ state, activeAt, labels, annotations }) => ({
      state,
      since: activeAt,
      ...labels,
      summary: annotations?.summary,
    }));
    const doubt = "VictoriaMetrics knows of alerts only if it proxies to vmalert. Query ALERTS to be sure.";
    return { noun: "alert", rows, whenEmpty: service.type === "victoriametrics" ? doubt : "" };
  },
};

export const prometheus: Vendor = {
  title: "Prometheus",
  types: ["prometheus"],
  impliedPath: /\/api\/v1(\/query(_range)?)?$/,
  errorIn: errorInEnvelope,
  // A query that timed out would only do so again.
  isPassing: (status, reply) => status === 502 || (status === 503 && valueAt(reply, "errorType") !== "timeout"),
  async check(api) {
    required(await api.send({ path: "/api/v1/query", query: { query: "1" } }), "data.result");
    return "answers queries";
  },
  discover: {
    metrics: labelListing(LABELS, "metric", () => "__name__"),
    labels: labelListing(LABELS, "label"),
    label_values: labelListing(LABELS, "value", labelName),
    alerts,
  },
};

export const victoriaMetrics: Vendor = { ...prometheus, title: "VictoriaMetrics", types: ["victoriametrics"] };

const input = {
  query: words(),
  time: maybe("For one instant; default now"),
  start: maybe(`For a range: ${TIME_SPELLINGS}`),
  end: maybe("Default now"),
  step: maybe("Such as 1m; default: chosen to fit"),
};

const query: Operation<ArgsOf<typeof input> & { timeout?: string | undefined }> = {
  request({ query, time: instant, start, end, step, timeout }, { time, now }) {
    if (start) stepFor(rangeOf(start, end ?? "now", now), step);
    const limit = timeout && `${Math.ceil(seconds(durationOf("timeout", timeout)))}s`;
    const when = start
      ? { start: time(start, seconds), end: time(end ?? "now", seconds), step }
      : { time: time(instant ?? end ?? "now", seconds) };
    const fields = { query, ...when, timeout: limit };
    return { path: `/api/v1/query${start ? "_range" : ""}`, [query.length > LONGEST_GET ? "form" : "query"]: fields };
  },
  async run({ args, api, request, now }) {
    let about = `at ${clockTime(parseTime(args.time ?? args.end ?? "now", now))}`;
    if (args.start && args.time) api.note("start makes this a range, so time was not used.");
    if (args.end && !args.start) api.note("This is one instant. For a range, also give start.");
    if (args.start) {
      const range = rangeOf(args.start, args.end ?? "now", now);
      const { step, wasRaised } = stepFor(range, args.step);
      if (wasRaised)
        api.note(`A step of ${args.step} is too fine for this range, so ${formatDuration(step)} was used.`);
      Object.assign(request.form ?? request.query ?? {}, { step: seconds(step) });
      about = `${range.about}, step ${formatDuration(step)}`;
    }
    const reply = await api.send(request);
    noteWarnings(reply, api);
    return {
      ...metricSection(reply, args.query, api),
      about,
      whenEmpty: () => nearNames(args.query, LABELS, api, true),
    };
  },
};

export const prometheusQuery: Tool = serviceTool(prometheus, {
  name: "prometheus_query",
  description: "Run PromQL at an instant, or over a range that is summed up for each series.",
  input: { ...input, timeout: usually("30s", "Default 30s") },
  examples: [{ query: "up == 0" }, { query: "sum by (job) (rate(http_requests_total[5m]))", start: "now-1h" }],
  ...query,
  // The server's own timeout says more than ours, so it gets to come first.
  needsSeconds: ({ timeout }) => Math.min(3_600, Math.max(60, Math.ceil(seconds(durationOf("timeout", timeout))) + 5)),
});

export const victoriaMetricsQuery: Tool = serviceTool(victoriaMetrics, {
  name: "victoriametrics_query",
  description: "Run MetricsQL or PromQL at an instant, or over a range that is summed up for each series.",
  input,
  examples: [{ query: "rate(http_requests_total[5m])", start: "now-1h" }],
  ...query,
});

/** In milliseconds. */
function stepFor({ start, end }: Range, given: string | undefined): { step: number; wasRaised: boolean } {
  const asked = given ? durationOf("step", given) : undefined;
  if (asked && (end - start) / asked <= MOST_POINTS) return { step: asked, wasRaised: false };
  const least = seconds(end - start) / (asked ? MOST_POINTS : USUAL_POINTS);
  const step = STEP_SECONDS.find((size) => size >= least) ?? Math.ceil(least / 86_400) * 86_400;
  return { step: step * 1000, wasRaised: asked !== undefined };
}

function durationOf(name: string, text: string): number {
  return (
    parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ||
    invalid(`${name} must be a duration, such as 30s or 5m.`)
  );
}
