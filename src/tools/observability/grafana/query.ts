import { z } from "zod";
import { gradeEffects } from "../../../risk/grade.ts";
import type { Tool } from "../../../runtime/tool.ts";
import { count, invalid, rangeOf, TIME_SPELLINGS, usually, words } from "../../services/fields.ts";
import { listAt, Refusal, required } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import type { Meaning } from "../../services/types.ts";
import { frameSections } from "./frames.ts";
import { DATASOURCES, type Datasource, grafana, inOrg, orgField, uid } from "./vendor.ts";

/** Types whose language cannot write, and the field that carries their query. */
const READ_ONLY: Record<string, string> = {
  prometheus: "expr",
  loki: "expr",
  "grafana-amazonprometheus-datasource": "expr",
  "victoriametrics-metrics-datasource": "expr",
  graphite: "target",
};
/** SQL is graded as the database's own client would be, so that it gets one verdict by every route. */
const SQL_CLIENTS: Record<string, string[]> = {
  postgres: ["psql", "-c"],
  "grafana-postgresql-datasource": ["psql", "-c"],
  mysql: ["mysql", "-e"],
};
const LOG_LINES = 1_000;

export const grafanaQuery: Tool = serviceTool(grafana, {
  name: "grafana_query",
  description: "Query a Grafana data source in its own language: PromQL, LogQL or SQL.",
  input: {
    datasource_uid: uid,
    query: words(),
    from: usually("now-1h", `${TIME_SPELLINGS}; default now-1h`),
    to: usually("now", "Default now"),
    max_data_points: count(1_000, 11_000),
    interval_ms: z.int().positive().optional(),
    ...orgField,
  },
  examples: [{ datasource_uid: "prom", query: "up", from: "now-30m" }],
  async lookUp(args, api, service) {
    try {
      const { json } = await api.exchange(
        inOrg(args, service, { path: `/api/datasources/uid/${args.datasource_uid}` }),
      );
      return required<string>(json, "type");
    } catch (error) {
      // A viewer may query a data source that it may not inspect. The settings for its browser still give the type.
      if (error instanceof Refusal && error.status === 403) {
        return api.aside(async (aside) => {
          const settings = await aside.send(inOrg(args, service, { path: "/api/frontend/settings" }));
          const usable = Object.values(required<Record<string, Datasource>>(settings, "datasources"));
          return usable.find((each) => each.uid === args.datasource_uid)?.type;
        });
      }
      if (!(error instanceof Refusal) || error.status !== 404) throw error;
      const known = await api.aside(async (aside) =>
        listAt<Datasource>(await aside.send(inOrg(args, service, DATASOURCES)), ""),
      );
      const list = known?.slice(0, 20).map((each) => `${each.uid} (${each.name}, ${each.type})`);
      throw new Refusal(`${error.message}${list?.length ? `\nData sources: ${list.join(", ")}` : ""}`, 404);
    }
  },
  request(args, { service, time, now, facts: type = "" }) {
    const { query, from, to, max_data_points: maxDataPoints, interval_ms: intervalMs } = args;
    rangeOf(from, to, now);
    const field = READ_ONLY[type];
    const variable = field === "expr" && /"\$\{?[a-z]\w*\}?"/i.exec(query)?.[0];
    if (variable) invalid(`${variable} is a dashboard variable, which only a dashboard fills in. Write its value.`);
    const sql = { rawSql: query, format: "table" };
    const text = field ? { [field]: query } : /sql|postgres/.test(type) ? sql : { expr: query, query, ...sql };
    const lines = type === "loki" ? { maxLines: LOG_LINES } : {};
    const queries = [
      { refId: "A", datasource: { uid: args.datasource_uid }, ...text, ...lines, maxDataPoints, intervalMs },
    ];
    return inOrg(args, service, {
      path: "/api/ds/query",
      json: { from: time(from, String), to: time(to, String), queries },
    });
  },
  meaning: ({ query }, type) => meaningOf(query, type),
  async run({ args, api, request, now }) {
    const { about } = rangeOf(args.from, args.to, now);
    const sections = frameSections(await api.send(request), api);
    const [first] = sections;
    if (first && "logs" in first && first.logs.length >= LOG_LINES) {
      api.note(`Cut at ${LOG_LINES} lines. For earlier ones, set to="${first.logs[0]?.time}".`);
    }
    return sections.map((section) => ({ ...section, about }));
  },
});

function meaningOf(query: string, type: string | undefined): Meaning {
  if (type === undefined)
    return { risk: "high", reason: "queries a data source of unknown type, which may be able to write" };
  if (Object.hasOwn(READ_ONLY, type)) return { risk: "safe", reason: `only reads from ${type}` };
  const client = Object.hasOwn(SQL_CLIENTS, type) ? SQL_CLIENTS[type] : undefined;
  if (!client) return { risk: "high", reason: `queries a ${type} data source, whose language may be able to write` };
  // Grafana's time macros expand to plain expressions over their arguments.
  const sql = query.replace(/\$__(time|unixEpoch)\w*\(/g, "coalesce(");
  const { risk, parts, readsCredentials } = gradeEffects([{ kind: "argv", argv: [...client, sql] }], {
    ownPaths: [],
    programs: {},
  });
  const reason = parts.find((part) => part.risk === risk)?.reason ?? "runs SQL";
  return { risk: readsCredentials && risk !== "critical" ? "high" : risk, reason };
}
