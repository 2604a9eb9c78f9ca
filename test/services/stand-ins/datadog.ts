import { Raw } from "../../http/server.ts";
import { APP_KEY, ISO, routes, spiked, T0, TOKEN } from "./common.ts";

export const logEvent = (n) => ({
  attributes: { timestamp: new Date(T0 + n).toISOString(), service: "api", message: `boom ${n}` },
});
const MONITORS = Array.from({ length: 1_001 }, (_, id) => ({
  id,
  name: `Monitor ${id}`,
  overall_state: id === 1_000 ? "Alert" : "OK",
}));

export function datadog() {
  const refuse = (status, message) => new Raw(status, { errors: [message] });
  const isSignedIn = ({ headers, path }) =>
    (headers["dd-api-key"] === TOKEN && (path === "/api/v1/events" || headers["dd-application-key"] === APP_KEY)) ||
    refuse(403, "credentials not accepted");
  return routes(refuse, isSignedIn, {
    "GET /api/v1/query": ({ query: { query, from, to } }) => {
      if (!/^\d{10}$/.test(from) || !/^\d{10}$/.test(to)) return refuse(400, "from and to are seconds");
      if (!query.includes("{")) return { status: "error", error: "cannot parse query" };
      return {
        status: "ok",
        series: query.includes("system.cpu.user")
          ? [{ metric: "system.cpu.user", scope: "host:a", pointlist: spiked((...point) => point) }]
          : [],
      };
    },
    "POST /api/v2/logs/events/search": ({ json: { filter, page } }) => {
      if (page.limit > 1_000 || !ISO.test(filter.from)) return refuse(400, "input_validation_error");
      const first = Number(page.cursor ?? 0);
      const data = Array.from({ length: Math.min(page.limit, 1_500 - first) }, (_, n) => logEvent(first + n));
      return {
        data,
        meta: { status: "done", page: first + data.length < 1_500 ? { after: `${first + data.length}` } : undefined },
      };
    },
    "GET /api/v1/monitor": ({ query: { page, page_size: size } }) =>
      size > 1_000 ? refuse(400, "page_size") : MONITORS.slice(page * size, (+page + 1) * size),
    "GET /api/v1/monitor/12": () => ({ id: 12, name: "Checkout 5xx" }),
    "GET /api/v1/monitor/groups/search": () => ({
      groups: [{ monitor_id: 12, monitor_name: "Checkout 5xx", status: "Alert" }],
    }),
    "GET /api/v1/metrics": ({ query }) =>
      query.from ? { metrics: ["system.cpu.user"] } : refuse(400, "from is required"),
    "GET /api/v2/metrics/.+/all-tags": () => ({ data: { attributes: { tags: ["host:a"] } } }),
    "GET /api/v1/logs/config/indexes": () => ({ indexes: [{ name: "main" }] }),
    "POST /api/v2/downtime": ({ json: { data } }) => {
      const { scope, monitor_identifier, schedule } = data.attributes;
      const isValid =
        data.type === "downtime" &&
        typeof scope === "string" &&
        monitor_identifier &&
        Object.values(schedule).every((time) => ISO.test(time));
      return isValid ? { data: { id: "d-1" } } : refuse(400, "invalid downtime");
    },
    "POST /api/v1/events": ({ json }) =>
      json.title ? new Raw(202, '{"status":"ok","event":{"id":7654321098765432101}}') : refuse(400, "no title"),
  });
}
