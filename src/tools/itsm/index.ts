import { z } from "zod";
import type { Tool } from "../../runtime/tool.ts";
import { discover } from "../services/discover.ts";
import { clockTime, count, invalid, maybe, rangeOf, words } from "../services/fields.ts";
import { listAt, Refusal, required } from "../services/reply.ts";
import { serviceTool } from "../services/tool.ts";
import type { Row } from "../services/views/rows.ts";
import { runSearch, searchRequest } from "./query.ts";
import { cmdbClass, errorText, readable, SYS_ID, serviceNow, storedValue, tableRequest } from "./vendor.ts";
import { lookUpRecords, previewCreation, resolveReferences, runWrite, writeRequest } from "./write.ts";

const INCIDENT_FIELDS = "number,state,priority,opened_at,assignment_group,assigned_to,sys_id,short_description";
const ITEM_FIELDS = "name,sys_class_name,operational_status,ip_address,environment,support_group,sys_id";
const STOCK_RISKS = { High: "2", Moderate: "3", Low: "4" };

const level = z.enum(["1", "2", "3"]).default("2").describe("1 is high; default 2");
const summary = { short_description: words().max(160), description: maybe() };
const reference = maybe("Name or sys_id");
const search = {
  query: maybe("Encoded query: active=true^priority<=2"),
  fields: maybe("Comma list"),
  limit: count(50, 1_000),
  offset: z.int().min(0).default(0),
};

const incidentCreate = serviceTool(serviceNow, {
  name: "servicenow_incident_create",
  description: "Open a ServiceNow incident.",
  input: {
    ...{ ...summary, urgency: level, impact: level, category: maybe(), subcategory: maybe() },
    ...{ assignment_group: reference, assigned_to: reference, cmdb_ci: reference, caller_id: reference },
  },
  examples: [{ short_description: "Checkout returns 502", urgency: "1" }],
  changes: "opens a ServiceNow incident",
  lookUp: resolveReferences,
  request: (args, { facts }) => writeRequest("incident", { ...args, instance_url: undefined, ...facts }),
  preview: (call) => previewCreation("an incident", call),
  run: (call) => runWrite(call, "Created"),
});

const incidentQuery = serviceTool(serviceNow, {
  name: "servicenow_incident_query",
  description: "Search ServiceNow incidents, newest first. active=true gives the open ones.",
  input: search,
  examples: [{ query: "active=true^priority<=2" }],
  request: (args) => searchRequest("incident", args, INCIDENT_FIELDS),
  run: (call) => runSearch(call, "incident"),
});

const incidentUpdate = serviceTool(serviceNow, {
  name: "servicenow_incident_update",
  description: "Change an incident's fields. work_notes adds an internal note; comments one that the caller sees.",
  input: {
    sys_id: z
      .string()
      .trim()
      .toLowerCase()
      .regex(SYS_ID, "must be 32 hexadecimal digits; servicenow_incident_get finds it"),
    fields: z.record(z.string(), z.unknown()).describe('Stored values: {"state":"2"}'),
  },
  examples: [{ sys_id: "0123456789abcdef0123456789abcdef", fields: { work_notes: "Rolled back" } }],
  changes: "changes a ServiceNow incident",
  lookUp: ({ fields }, api) => resolveReferences(fields, api),
  request({ sys_id, fields }, { facts }) {
    if (Object.keys(fields).length === 0) invalid("fields names nothing to change.");
    return writeRequest(`incident/${sys_id}`, { ...fields, ...facts }, "PATCH");
  },
  async preview({ args: { sys_id, fields }, api }) {
    const now = await api.aside(async (aside) =>
      readable(required(await aside.send(tableRequest(`incident/${sys_id}`)), "result")),
    );
    const changes = Object.entries(fields).map(([name, value]) => {
      const before = /^(work_notes|comments)$/.test(name)
        ? "adds"
        : now
          ? `${JSON.stringify(now[name] ?? "")} becomes`
          : "becomes";
      return `${name}: ${before} ${JSON.stringify(value)}`;
    });
    return [
      now ? `${now.number}: ${JSON.stringify(now.short_description)}` : "The incident could not be read.",
      ...changes,
    ].join("\n");
  },
  run: (call) => runWrite(call, "Updated"),
});

const incidentGet = serviceTool(serviceNow, {
  name: "servicenow_incident_get",
  description: "Read one incident with its notes.",
  input: {
    identifier: z
      .string()
      .trim()
      .regex(/^([0-9a-f]{32}|[a-z]+\d+)$/i, "must be a number such as INC0012345, or a sys_id"),
  },
  examples: [{ identifier: "INC0012345" }],
  request: ({ identifier }) =>
    SYS_ID.test(identifier.toLowerCase())
      ? tableRequest(`incident/${identifier.toLowerCase()}`)
      : tableRequest("incident", { sysparm_query: `number=${identifier.toUpperCase()}`, sysparm_limit: 1 }),
  async run({ args, api, request }) {
    const reply = await api.send(request);
    const record = request.query?.sysparm_query ? listAt<Row>(reply, "result")[0] : required<Row>(reply, "result");
    if (!record) throw new Refusal(`There is no incident ${args.identifier}, or this account may not see it.`);
    if (errorText(reply)) api.note(`Partial: ${errorText(reply)}`);
    const { number, short_description, state, ...rest } = readable(record);
    // A condition that ServiceNow drops would give whichever incident comes first.
    if (request.query?.sysparm_query && `${number}`.toUpperCase() !== args.identifier.toUpperCase()) {
      throw new Refusal(`ServiceNow ignored the number ${args.identifier}, and sent another incident. Give a sys_id.`);
    }
    return { noun: "incident", rows: [{ number, short_description, state, ...rest }] };
  },
});

const cmdbQuery = serviceTool(serviceNow, {
  name: "servicenow_cmdb_query",
  description: "Search configuration items in ServiceNow's CMDB.",
  input: { class: words("cmdb_ci, cmdb_ci_server, cmdb_rel_ci…"), ...search },
  examples: [{ class: "cmdb_ci_server", query: "nameSTARTSWITHweb" }],
  request(args, { service }) {
    const table = cmdbClass(args.class, service);
    return searchRequest(table, args, table.startsWith("cmdb_ci") ? ITEM_FIELDS : undefined);
  },
  run: (call) => runSearch(call, "item"),
});

const changeCreate = serviceTool(serviceNow, {
  name: "servicenow_change_create",
  description: "Open a ServiceNow change request.",
  input: {
    ...summary,
    type: z.enum(["Standard", "Normal", "Emergency"]).default("Normal"),
    risk: z.enum(["High", "Moderate", "Low"]).default("Moderate"),
    impact: level,
    start_date: maybe("RFC 3339, or now+2h"),
    end_date: maybe(),
    ...{ cmdb_ci: reference, assignment_group: reference },
  },
  examples: [{ short_description: "Upgrade PostgreSQL", start_date: "now+1d", end_date: "now+26h" }],
  changes: "opens a ServiceNow change request",
  async lookUp(args, api) {
    // Instances number their risks differently.
    const query = { sysparm_query: "name=change_request^element=risk^inactive=false", sysparm_fields: "label,value" };
    const [references, choices] = await Promise.all([
      resolveReferences(args, api),
      lookUpRecords(api, tableRequest("sys_choice", query)),
    ]);
    const choice = choices?.find(({ label }) => storedValue(label) === args.risk);
    return { ...references, ...(choice ? { risk: storedValue(choice.value) } : {}) };
  },
  request(args, { facts, time, now }) {
    if (args.start_date && args.end_date) rangeOf(args.start_date, args.end_date, now, "ahead");
    const stored = (at: number): string => clockTime(at).replace("T", " ").replace("Z", "");
    const [start_date, end_date] = [args.start_date, args.end_date].map((text) => text && time(text, stored, "ahead"));
    const coded = { type: args.type.toLowerCase(), risk: STOCK_RISKS[args.risk], start_date, end_date };
    return writeRequest("change_request", { ...args, instance_url: undefined, ...coded, ...facts });
  },
  preview: (call) => previewCreation("a change request (times in UTC)", call),
  run: (call) => runWrite(call, "Created"),
});

export const tools: Tool[] = [
  incidentCreate,
  incidentQuery,
  incidentUpdate,
  incidentGet,
  cmdbQuery,
  changeCreate,
  discover,
];
