import { Raw } from "../../http/server.ts";
import { hasBearer, routes } from "./common.ts";

export const SYS_ID = "0123456789abcdef0123456789abcdef";
export const GROUP_ID = "f".repeat(32);
const incident = (n) => ({
  ...{ sys_id: n === 5 ? SYS_ID : `${n}`.repeat(32), number: `INC001234${n}`, short_description: `Outage ${n}` },
  ...{ state: "2", active: "true", priority: "1", opened_at: "2026-01-01 00:00:00" },
});
const TABLES = {
  incident: [5, 6, 7].map(incident),
  cmdb_ci_server: [{ sys_id: SYS_ID, name: "web1" }],
  sys_user_group: [{ sys_id: GROUP_ID, name: "Ops" }],
  sys_choice: [{ name: "change_request", label: "Moderate", value: "30" }],
};
const WRITABLE = /^(short_)?description$|^(state|urgency|impact|type|risk|assignment_group|(start|end)_date)$/;

/** As the real one does, it drops a condition on an unknown field, and ignores a write to one. */
export function serviceNow() {
  const refuse = (status, message) => new Raw(status, { error: { message, detail: null }, status: "failure" });
  function show(record, { sysparm_fields: fields, sysparm_display_value: display }) {
    const kept = Object.entries(record).filter(([name]) => !fields || fields.split(",").includes(name));
    const both = (name, value) => ({ value, display_value: name === "state" && value === "2" ? "In Progress" : value });
    return Object.fromEntries(kept.map(([name, value]) => [name, display === "all" ? both(name, value) : value]));
  }
  function write({ json, query }) {
    const dates = [json.start_date, json.end_date].filter(Boolean);
    if (dates.some((date) => !/^[\d-]{10} [\d:]{8}$/.test(date)) || /[A-Z]/.test(json.type ?? ""))
      return refuse(400, "invalid value");
    const stored = Object.fromEntries(Object.entries(json).filter(([name]) => WRITABLE.test(name)));
    return { result: show({ ...incident(5), ...stored }, query) };
  }
  return routes(refuse, hasBearer, {
    "GET /api/now/table/(\\w+)": ({ parts: [table], query }) => {
      if (!TABLES[table]) return refuse(400, `Invalid table ${table}`);
      const conditions = (query.sysparm_query ?? "").split("^").map((part) => part.split("="));
      const found = TABLES[table].filter((record) =>
        conditions.every(([name, value]) => !(name in record) || record[name] === value),
      );
      const page = found.slice(Number(query.sysparm_offset ?? 0)).slice(0, Number(query.sysparm_limit ?? 10_000));
      return new Raw(200, { result: page.map((record) => show(record, query)) }, { "x-total-count": found.length });
    },
    [`GET /api/now/table/incident/${SYS_ID}`]: ({ query }) => ({ result: show(incident(5), query) }),
    [`PATCH /api/now/table/incident/${SYS_ID}`]: write,
    "POST /api/now/table/(?:incident|change_request)": write,
  });
}
