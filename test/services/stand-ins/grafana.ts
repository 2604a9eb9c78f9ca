import { Raw } from "../../http/server.ts";
import { hasBearer, ISO, routes, spiked, T0 } from "./common.ts";

const SOURCES = { prom: "prometheus", logs: "loki", pg: "grafana-postgresql-datasource", odd: "some-plugin" };
const frame = (fields, values, meta = {}) => ({ schema: { fields, meta }, data: { values } });
export const metricFrame = (meta = {}) =>
  frame(
    [
      { name: "Time", type: "time" },
      { name: "Value", type: "number", labels: { job: "api" } },
    ],
    [spiked((time) => time), spiked((_time, value) => value)],
    meta,
  );
const FRAMES = {
  prom: metricFrame(),
  logs: frame(
    [{ name: "labels" }, { name: "Time", type: "time" }, { name: "Line" }],
    [[{ app: "api" }], [T0], ["db timeout"]],
  ),
  pg: frame(
    [
      { name: "customer", type: "string" },
      { name: "orders", type: "number" },
    ],
    [
      ["a", "b"],
      [3, 4],
    ],
  ),
};
const panel = (id) => ({
  id,
  type: "timeseries",
  title: `Panel ${id}`,
  datasource: { uid: "prom" },
  targets: [{ refId: "A", expr: `metric_${id}` }],
});
const PANELS = Array.from({ length: 80 }, (_, index) => panel(index + 1));
const GROUPS = [
  { folderUid: "f1", rules: [{ uid: "r1", name: "Quiet", state: "inactive", health: "nodata" }] },
  {
    folderUid: "f2",
    rules: [
      {
        uid: "r2",
        name: "HighErrors",
        state: "firing",
        health: "ok",
        alerts: [{ state: "Alerting", labels: { pod: "a" } }],
      },
    ],
  },
];

/** Like an older server, it checks the state filter and then ignores it. */
export function grafana() {
  const refuse = (status, message) => new Raw(status, { message });
  return routes(refuse, hasBearer, {
    "GET /api/datasources": () => Object.entries(SOURCES).map(([uid, type]) => ({ uid, name: uid, type })),
    "GET /api/datasources/uid/(.+)": ({ parts: [uid] }) =>
      SOURCES[uid] ? { uid, type: SOURCES[uid] } : refuse(404, "Data source not found"),
    "POST /api/ds/query": ({ json: { from, to, queries } }) => {
      const { uid } = queries[0].datasource;
      if (![from, to].every((time) => typeof time === "string" && /^\d{13}$/.test(time)))
        return refuse(400, "bad time range");
      const text = queries[0][uid === "pg" ? "rawSql" : "expr"];
      if (!text || text.endsWith("(")) return new Raw(207, { results: { A: { error: "parse error", status: 400 } } });
      return { results: { A: { status: 200, frames: [FRAMES[uid]] } } };
    },
    "GET /api/dashboards/uid/api": () => ({
      meta: { folderTitle: "Shop" },
      dashboard: {
        title: "API",
        templating: { list: [{ name: "job", current: { value: "api" } }] },
        panels: [...PANELS.slice(0, 70), { id: 99, type: "row", panels: PANELS.slice(70) }],
      },
    }),
    "GET /api/search": ({ query }) => [
      { uid: "api", title: "API overview" },
      ...(query.type ? [] : [{ uid: "f1", title: "A folder" }]),
    ],
    "GET /api/folders": () => [{ id: 1, uid: "f1", title: "Shop" }],
    "GET /api/prometheus/grafana/api/v1/rules": ({ query: { state = "firing", group_next_token: page = 0 } }) =>
      /^(firing|alerting|normal|inactive|pending|nodata|error)$/.test(state)
        ? { status: "success", data: { groups: [GROUPS[page]], groupNextToken: page ? undefined : "1" } }
        : refuse(400, "unknown state"),
    "GET /api/alertmanager/grafana/api/v2/alerts": () => [
      { labels: { alertname: "HighErrors", pod: "a" }, status: { state: "active" } },
    ],
    "POST /api/alertmanager/grafana/api/v2/silences": ({ json: { matchers, startsAt, endsAt, createdBy, comment } }) =>
      createdBy &&
      comment &&
      ISO.test(startsAt) &&
      ISO.test(endsAt) &&
      matchers.every(({ isRegex }) => isRegex !== undefined)
        ? new Raw(202, { silenceID: "s-1" })
        : refuse(400, "silence failed validation"),
    "POST /api/annotations": ({ json }) =>
      json.text && json.time > 1e12 ? { id: 7, message: "Annotation added" } : refuse(400, "bad request data"),
  });
}
