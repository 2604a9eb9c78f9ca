import { z } from "zod";
import { suggestion } from "../../../core/text.ts";
import { formatTime } from "../../../core/time.ts";
import type { Tool } from "../../../runtime/tool.ts";
import type { Api } from "../../services/api.ts";
import { count, maybe, rangeOf, TIME_SPELLINGS, wholeSeconds, words } from "../../services/fields.ts";
import { listAt, required, valueAt } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import type { LogLine } from "../../services/views/logs.ts";
import { seriesOf } from "../../services/views/series.ts";
import { flatten } from "../../services/views/view.ts";
import { datadog, metricsRequest } from "./vendor.ts";

const PAGE = 1_000;
const MOST_MONITORS = 10_000;
const BY_URGENCY = ["Alert", "Warn", "No Data"];
const range = { from: words(TIME_SPELLINGS), to: words() };

const metricQuery = serviceTool(datadog, {
  name: "datadog_metric_query",
  description: "Query Datadog metrics. Each series is summed up.",
  input: { query: words("avg:system.cpu.user{env:prod} by {host}"), ...range },
  examples: [{ query: "avg:system.cpu.user{*} by {host}", from: "now-1h", to: "now" }],
  request({ query, from, to }, { time, now }) {
    rangeOf(from, to, now);
    return { path: "/api/v1/query", query: { query, from: time(from, wholeSeconds), to: time(to, wholeSeconds) } };
  },
  async run({ args, api, request, now }) {
    const reply = await api.send(request);
    const message = valueAt<string>(reply, "message");
    if (message) api.note(`Datadog says: ${message}`);
    const found = listAt<{ metric?: string; scope?: string; aggr?: string; query_index?: number }>(reply, "series");
    // Queries that are joined by commas can name the same metric and scope.
    const areSeveral = found.some(({ query_index }) => query_index);
    const series = found.map((each) => {
      const { metric, scope, aggr, query_index } = each;
      const labels = flatten({ metric, scope, aggr, query_index: areSeveral ? query_index : undefined });
      return seriesOf(labels, listAt<unknown[]>(each, "pointlist"));
    });
    return {
      series,
      about: rangeOf(args.from, args.to, now).about,
      whenEmpty: () => nearMetrics(args.query, now, api),
    };
  },
});

const logQuery = serviceTool(datadog, {
  name: "datadog_log_query",
  description: "Search Datadog logs.",
  input: {
    query: words("service:api status:error"),
    ...range,
    limit: count(50, 10_000),
    sort: z.enum(["timestamp", "-timestamp"]).default("-timestamp").describe("Default -timestamp: the newest lines"),
    cursor: maybe("To go on from an earlier result"),
  },
  examples: [{ query: "service:api status:error", from: "now-15m", to: "now" }],
  request({ query, from, to, limit, sort, cursor }, { time, now }) {
    rangeOf(from, to, now);
    const filter = { query, from: time(from, formatTime), to: time(to, formatTime) };
    return {
      path: "/api/v2/logs/events/search",
      json: { filter, sort, page: { limit: Math.min(limit, PAGE), cursor } },
    };
  },
  async run({ args, api, request, now }) {
    const { items, more, next } = await api.collect<LogLine>(args.limit, async (cursor = args.cursor, wanted) => {
      const reply = await api.send({
        ...request,
        json: { ...(request.json as object), page: { limit: Math.min(wanted, PAGE), cursor } },
      });
      if (valueAt(reply, "meta.status") === "timeout") api.note("Partial: the search timed out. Narrow it.");
      for (const { title, detail } of valueAt<{ title?: string; detail?: string }[]>(reply, "meta.warnings") ?? []) {
        api.note(`Warning, so this may be partial: ${detail ?? title}`);
      }
      return { items: listAt(reply, "data").map(lineOf), next: valueAt<string>(reply, "meta.page.after") };
    });
    const logs = items.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
    const { start, end, about } = rangeOf(args.from, args.to, now);
    if (more)
      api.note(`Cut at the limit of ${args.limit} lines, which cover only ${logs[0]?.time} to ${logs.at(-1)?.time}.`);
    if (next) api.note(`For more, use from="${formatTime(start)}", to="${formatTime(end)}" and cursor="${next}".`);
    return { logs, about };
  },
});

const monitorList = serviceTool(datadog, {
  name: "datadog_monitor_list",
  description: "List Datadog monitors, alerting ones first.",
  input: {
    tags: maybe("Comma list: tags of what is monitored"),
    name: maybe(),
    monitor_tags: maybe("Comma list: the monitor's own tags"),
  },
  examples: [{ monitor_tags: "team:payments" }],
  request: ({ tags, name, monitor_tags }) => ({
    path: "/api/v1/monitor",
    query: { tags, name, monitor_tags, page: 0, page_size: PAGE },
  }),
  async run({ api, request }) {
    type Monitor = { id: number; name: string; overall_state: string; query: string; tags?: string[] };
    const { items, more } = await api.collect<Monitor, number>(MOST_MONITORS, async (page = 0) => {
      const found = listAt<Monitor>(await api.send({ ...request, query: { ...request.query, page } }), "");
      return { items: found, next: found.length === PAGE ? page + 1 : undefined };
    });
    if (more) api.note(`Cut at ${MOST_MONITORS} monitors. Filter by name or tags.`);
    const urgency = ({ overall_state }: Monitor): number => BY_URGENCY.indexOf(overall_state) + 1 || Number.MAX_VALUE;
    items.sort((a, b) => urgency(a) - urgency(b));
    return {
      noun: "monitor",
      rows: items.map(({ id, overall_state, name, tags, query }) => ({ id, state: overall_state, name, tags, query })),
    };
  },
});

function lineOf(event: unknown): LogLine {
  type Attributes = {
    timestamp?: string;
    message?: string;
    status?: string;
    service?: string;
    host?: string;
    attributes?: object;
  };
  const { timestamp = "", message, status, service, host, attributes = {} } = required<Attributes>(event, "attributes");
  const labels = flatten(attributes, "@", flatten({ status, service, host }));
  return { time: timestamp, message: message ?? "", labels };
}

async function nearMetrics(query: string, now: number, api: Api): Promise<string> {
  const known = await api.aside(async (aside) =>
    listAt<string>(await aside.send(metricsRequest(wholeSeconds(now) - 86_400)), "metrics"),
  );
  const used = [...query.matchAll(/\b([a-z][\w.]*)\{/gi)].map(([, name = ""]) => name).filter((name) => name !== "by");
  const unknown = used.filter((name) => known && !known.includes(name));
  return unknown
    .map((name) => `The metric "${name}" was not seen in the last day.${suggestion(name, known ?? [])}`)
    .join("\n");
}

export const datadogReads: Tool[] = [metricQuery, logQuery, monitorList];
