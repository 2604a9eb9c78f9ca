import { nameRows, needName } from "../../services/discover.ts";
import { segment } from "../../services/endpoint.ts";
import { wholeSeconds } from "../../services/fields.ts";
import { listAt, valueAt } from "../../services/reply.ts";
import type { Request, Vendor } from "../../services/types.ts";

const MOST_GROUPS = 500;

export const datadog: Vendor = {
  title: "Datadog",
  types: ["datadog"],
  impliedPath: /\/api(\/v[12])?$/,
  longIntegers: true,
  errorIn(reply) {
    const errors = valueAt<(string | { title?: string; detail?: string })[]>(reply, "errors");
    if (Array.isArray(errors))
      return errors.map((each) => (typeof each === "string" ? each : (each?.detail ?? each?.title))).join("; ");
    const status = valueAt(reply, "status") ?? "ok";
    return status === "ok" ? undefined : (valueAt<string>(reply, "error") ?? `status ${status}`);
  },
  async check(api) {
    // /validate proves only the API key.
    listAt(await api.send({ path: "/api/v1/monitor", query: { page: 0, page_size: 1 } }), "");
    return "accepts both keys";
  },
  discover: {
    metrics: {
      request: ({ start, match }, { time }) => metricsRequest(time(start, wholeSeconds), match),
      run: async ({ api, request }) => nameRows("metric", listAt(await api.send(request), "metrics")),
    },
    labels: {
      request: (args) => ({
        path: `/api/v2/metrics/${segment(needName(args, "the metric whose tags you want"))}/all-tags`,
      }),
      run: async ({ api, request }) => nameRows("tag", listAt(await api.send(request), "data.attributes.tags")),
    },
    indices: {
      request: () => ({ path: "/api/v1/logs/config/indexes" }),
      async run({ api, request }) {
        const found = listAt<{ name: string; filter?: { query?: string } }>(await api.send(request), "indexes");
        return {
          noun: "log index",
          plural: "log indices",
          rows: found.map(({ name, filter }) => ({ name, filter: filter?.query })),
        };
      },
    },
    alerts: {
      request: () => ({
        path: "/api/v1/monitor/groups/search",
        query: { query: "group_status:alert", per_page: MOST_GROUPS },
      }),
      async run({ api, request }) {
        const reply = await api.send(request);
        const groups = listAt<Record<string, unknown>>(reply, "groups");
        const total = valueAt<number>(reply, "metadata.total_count") ?? 0;
        if (total > groups.length) api.note(`Partial: ${total} are alerting in all.`);
        return {
          noun: "alert",
          rows: groups.map(({ monitor_id, status, group, monitor_name }) => ({
            monitor_id,
            status,
            group,
            name: monitor_name,
          })),
        };
      },
    },
  },
};

export function metricsRequest(from: string | number, tagFilter?: string): Request {
  return { path: "/api/v1/metrics", query: { from, tag_filter: tagFilter } };
}
