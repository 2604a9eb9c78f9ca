import type { Api } from "../services/api.ts";
import { invalid } from "../services/fields.ts";
import { listAt, Refusal, required } from "../services/reply.ts";
import type { Call, Request, Section } from "../services/types.ts";
import type { Row } from "../services/views/rows.ts";
import { pairs } from "../services/views/view.ts";
import { queryValue } from "./query.ts";
import { readable, SYS_ID, storedValue, tableRequest } from "./vendor.ts";

const USER: Reference = { table: "sys_user", keys: ["user_name", "email", "name"] };
const REFERENCES: Record<string, Reference> = {
  assignment_group: { table: "sys_user_group", keys: ["name"] },
  assigned_to: USER,
  caller_id: USER,
  cmdb_ci: { table: "cmdb_ci", keys: ["name"] },
};
/** These append to a journal, so a reply does not repeat them. */
const JOURNALS = ["work_notes", "comments"];

interface Reference {
  table: string;
  keys: string[];
}

/** The sys_ids of the groups, people and items that are given by name: a wrong name would be stored, and reach nobody. */
export async function resolveReferences(fields: Row, api: Api): Promise<Record<string, string>> {
  const found = Object.entries(REFERENCES).map(async ([field, { table, keys }]) => {
    const name = fields[field];
    if (typeof name !== "string" || name === "" || SYS_ID.test(name)) return [];
    const sysparm_query = keys.map((key) => `${key}=${queryValue(name)}`).join("^OR");
    const records = await lookUpRecords(
      api,
      tableRequest(table, { sysparm_query, sysparm_fields: "sys_id", sysparm_limit: 5 }),
    );
    const ids = records?.map(({ sys_id }) => storedValue(sys_id));
    if (ids?.length === 0)
      invalid(
        `${field}: ServiceNow shows no ${table} named ${JSON.stringify(name)}. Give the exact name, or a sys_id.`,
      );
    if (ids && ids.length > 1)
      invalid(`${field}: several are named ${JSON.stringify(name)}. Give one of the sys_ids ${ids.join(", ")}.`);
    return ids?.map((id) => [field, id]) ?? [];
  });
  return Object.fromEntries((await Promise.all(found)).flat());
}

/** Nothing when the account may not read the table. */
export async function lookUpRecords(api: Api, request: Request): Promise<Row[] | undefined> {
  try {
    return listAt<Row>((await api.exchange(request)).json, "result");
  } catch (error) {
    if (error instanceof Refusal && [400, 403, 404].includes(error.status)) return undefined;
    throw error;
  }
}

export function writeRequest(path: string, fields: Row, method = "POST"): Request {
  for (const [name, value] of Object.entries(fields)) {
    if (!/^[a-z][a-z\d_]*$/.test(name)) invalid(`${JSON.stringify(name)} is not a field's name, such as work_notes.`);
    if (typeof value === "object") invalid(`${name} must be text or a number.`);
    if (/^\s*javascript\s*:/i.test(`${value}`)) invalid(`${name} starts with javascript:, which ServiceNow would run.`);
  }
  return { ...tableRequest(path), method, json: fields };
}

/** The fields of a new record, with references as they were named. */
export function previewCreation(what: string, { args, request }: Call<Row, unknown>): string {
  const sent = Object.entries(request.json as Row).filter(([, value]) => value !== undefined);
  const shown = sent.map(([name, value]) => [name, args[name] === value ? value : `${args[name]} (${value})`]);
  return `Creates ${what}, which may notify its group: ${pairs(Object.fromEntries(shown))}`;
}

/** Sends a write. ServiceNow ignores fields that it does not know or may not set, so the reply is compared. */
export async function runWrite(
  { api, request }: Pick<Call<unknown>, "api" | "request">,
  verb: string,
): Promise<Section> {
  const record = required<Row>(await api.send(request), "result");
  const id = storedValue(required(record, "sys_id"));
  const shown = readable(record);
  const same = (a: unknown, b: unknown): boolean =>
    `${a}`.replace(/\s+/g, " ").trim() === `${b}`.replace(/\s+/g, " ").trim();
  const ignored = Object.entries(request.json as Row).filter(
    ([name, value]) =>
      value !== undefined &&
      !JOURNALS.includes(name) &&
      !same(storedValue(record[name]), value) &&
      !same(shown[name], value),
  );
  for (const [name] of ignored) {
    api.note(
      `${name} was NOT stored as sent: ${name in record ? `it is ${JSON.stringify(shown[name])}` : "there is no such field"}.`,
    );
  }
  const facts = ["state", "priority", "assignment_group"].flatMap((name) =>
    shown[name] ? `, ${name} ${shown[name]}` : [],
  );
  return { text: `${verb} ${shown.number} (sys_id ${id})${facts.join("")}.` };
}
