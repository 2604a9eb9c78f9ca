import type { Service } from "../../config/sections/services.ts";
import { needName } from "../services/discover.ts";
import { invalid } from "../services/fields.ts";
import { listAt, valueAt } from "../services/reply.ts";
import type { Fields, Request, Vendor } from "../services/types.ts";
import type { Row } from "../services/views/rows.ts";

export const SYS_ID = /^[0-9a-f]{32}$/;
const STORED_TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

export const serviceNow: Vendor = {
  title: "ServiceNow",
  types: ["servicenow"],
  address: "instance_url",
  impliedPath: /\/api\/now(\/table)?$/,
  errorIn: (reply) => (valueAt<unknown[]>(reply, "result")?.length ? undefined : errorText(reply)),
  async check(api) {
    listAt(await api.send(tableRequest("incident", { sysparm_limit: 1, sysparm_fields: "number" })), "result");
    return "lists incidents";
  },
  discover: {
    fields: {
      // The dictionary needs a role that few accounts have; one record shows the fields that this one may read.
      request: (args, { service }) =>
        tableRequest(readableTable(needName(args, "incident, change_request or a CMDB class"), service), {
          sysparm_limit: 1,
        }),
      async run({ api, request }) {
        const [record = {}] = listAt<Row>(await api.send(request), "result");
        return {
          noun: "field",
          rows: Object.keys(record)
            .sort()
            .map((name) => ({ name })),
          whenEmpty: "The table shows no record.",
        };
      },
    },
  },
};

export function errorText(reply: unknown): string | undefined {
  const error = valueAt<{ message?: string; detail?: string }>(reply, "error");
  return error && ([error.message, error.detail].filter(Boolean).join(": ") || JSON.stringify(error));
}

/** Both forms of each field are asked for: labels for people, and stored values for times, which are then in UTC. */
export function tableRequest(path: string, query: Fields = {}): Request {
  return {
    path: `/api/now/table/${path}`,
    query: { ...query, sysparm_display_value: "all", sysparm_exclude_reference_link: true },
  };
}

export function storedValue(field: unknown): string {
  return String(typeof field === "object" && field !== null ? (valueAt(field, "value") ?? "") : (field ?? ""));
}

/** A record with labels for codes and references. A code keeps its number, which a query or an update needs. */
export function readable(record: Row): Row {
  const entries = Object.entries(record).map(([name, field]) => {
    const value = storedValue(field);
    const label = String(valueAt(field, "display_value") || value);
    if (STORED_TIME.test(value)) return [name, `${value.replace(" ", "T")}Z`];
    return [name, /^-?\d{1,3}$/.test(value) && !label.startsWith(value) ? `${value} (${label})` : label];
  });
  return Object.fromEntries(entries);
}

/** A class is a table's name, so unchecked it would read any table. */
export function cmdbClass(name: string, { cmdb_classes = [] }: Service): string {
  const table = name.toLowerCase();
  if (/^\w+$/.test(table) && (/^(cmdb_ci\w*|cmdb_rel_ci)$/.test(table) || cmdb_classes.includes(table))) return table;
  return invalid(
    `${JSON.stringify(name)} is not a CMDB class, such as cmdb_ci_server. The user can allow others in cmdb_classes.`,
  );
}

function readableTable(name: string, service: Service): string {
  return name === "incident" || name === "change_request" ? name : cmdbClass(name, service);
}
