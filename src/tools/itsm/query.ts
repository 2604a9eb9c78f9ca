import { invalid } from "../services/fields.ts";
import { listAt } from "../services/reply.ts";
import type { Call, Request, Section } from "../services/types.ts";
import type { Row } from "../services/views/rows.ts";
import { errorText, readable, tableRequest } from "./vendor.ts";

/** Date helpers with nothing but numbers and dates for arguments. Any other script would run on the server. */
const DATE_CALL =
  /javascript:gs\.(?:(?:beginningOf|endOf)\w+|\w+Ago(?:Start|End)?|now\w*|dateGenerate)\((?:\d*|'[\d-]+', ?'[\d:a-z]+')\)(?=$|[\^@])/g;
/** Each by its start: RELATIVE also stands for RELATIVEGT, and IN for INSTANCEOF. */
const OPERATORS =
  `=(?!=) != <(?!>) > (NOT.?)?(LIKE|IN|ON) (DOES.NOT.)?CONTAIN (STARTS|ENDS)WITH IS(NOT)?EMPTY EMPTYSTRING
  ANYTHING BETWEEN N?SAMEAS DYNAMIC DATEPART RELATIVE (MORE|LESS)THAN [GL]T_ (VAL)?CHANGES MATCH`.split(/\s+/);
const CONDITION = new RegExp(`^(?:OR|NQ)?([a-z][a-z\\d_.]*)(?:${OPERATORS.join("|")})`);
/** `a=1 AND b=2` would look for the value "1 AND b=2". */
const SQL_JOINER = /\s(AND|and|OR|or|&&)\s+[a-z][a-z\d_.]*(\s*[=<>]|\s*!=|[A-Z]{2})/;
const NOT_CONDITIONS = /^(|EQ|(ORDERBY|GROUPBY|RLQUERY|ENDRLQUERY|(OR|NQ)?123TEXT).*)$/;

export interface Search {
  query?: string | undefined;
  fields?: string | undefined;
  limit: number;
  offset: number;
}

/** A single value within an encoded query. Percent-encoding does not disarm `^`. */
export function queryValue(value: string): string {
  return /[\^\r\n]|javascript:/i.test(value)
    ? invalid(`${JSON.stringify(value)} cannot hold ^, a line break or javascript:.`)
    : value;
}

export function searchRequest(
  table: string,
  { query = "", fields, limit, offset }: Search,
  usualFields?: string,
): Request {
  if (/javascript\s*:/i.test(query.replace(DATE_CALL, ""))) {
    invalid("A query may use javascript: only for dates, such as javascript:gs.beginningOfToday() or gs.hoursAgo(2).");
  }
  fieldsOf(query);
  const names = fields
    ?.split(",")
    .map((name) => name.trim().toLowerCase())
    .filter(Boolean);
  // Paging needs a fixed order.
  const ordered = query.includes("ORDERBY") ? query : [query, "ORDERBYDESCsys_created_on"].filter(Boolean).join("^");
  return tableRequest(table, {
    sysparm_query: ordered,
    sysparm_fields: names?.join() || usualFields,
    sysparm_limit: limit,
    sysparm_offset: offset,
  });
}

export async function runSearch({ args, api, request }: Call<Search>, noun: string): Promise<Section> {
  const reply = await api.send(request);
  const records = listAt<Row>(reply, "result").slice(0, args.limit);
  const [first] = records;
  const lacks = (record: Row | undefined) => (name: string) => record !== undefined && !(name in record);

  // A condition on a field that does not exist is dropped without a word, and a misspelt field is just left out.
  const unseen = fieldsOf(args.query ?? "").filter(lacks(first));
  const probe = {
    ...request,
    query: {
      ...request.query,
      sysparm_fields: ["sys_id", ...unseen].join(),
      sysparm_limit: 10,
    },
  };
  const probed =
    unseen.length > 0 ? await api.aside(async (aside) => listAt<Row>(await aside.send(probe), "result")[0]) : first;
  const dropped = probed ? unseen.filter(lacks(probed)) : [];
  if (dropped.length > 0) {
    api.note(
      `NOT FILTERED as asked: ${dropped.join(", ")} is not a field that can be read, and ServiceNow ignores a condition on an unknown field. See service_discover.`,
    );
  } else if (!probed && unseen.length > 0)
    api.note(`Whether ${unseen.join(", ")} exists could not be checked. If not, its condition was ignored.`);
  const absent = args.fields ? String(request.query?.sysparm_fields).split(",").filter(lacks(first)) : [];
  if (absent.length > 0) api.note(`Unknown or forbidden fields were left out: ${absent.join(", ")}.`);

  const error = errorText(reply);
  if (error) api.note(`Partial: ${error}`);
  const total = Number(api.replies[0]?.headers["x-total-count"] ?? Number.NaN);
  const next = args.offset + args.limit;
  if (total > next || (Number.isNaN(total) && records.length === args.limit)) {
    api.note(`Cut at the limit of ${args.limit}${total ? `, of ${total}` : ""}. For more, use offset=${next}.`);
  }
  // Access rules apply after the limit, so a short page is not the end.
  const hidden = Math.min(total, next) - args.offset - records.length;
  if (hidden > 0 && !error) api.note(`Access rules hide ${hidden} of this page's records.`);
  return {
    noun,
    rows: records.map(readable),
    about: dropped.length > 0 ? "NOT FILTERED as asked" : args.query ? `for ${args.query}` : "",
  };
}

/** The fields that a query's conditions name. What is no condition would be ignored, so it is refused. */
function fieldsOf(query: string): string[] {
  const conditions = query
    .replaceAll("^^", "_")
    .split("^")
    .filter((part) => !NOT_CONDITIONS.test(part));
  return [...new Set(conditions.map(fieldOf))];
}

function fieldOf(condition: string): string {
  const field = CONDITION.exec(condition)?.[1];
  if (field && !SQL_JOINER.test(condition)) return field;
  const advice =
    "Write a=1^b!=2^ORcLIKEtext: ^ is and, ^OR is or, names are in lower case, and operators have no spaces.";
  return invalid(`${JSON.stringify(condition)} is not one condition. ${advice}`);
}
