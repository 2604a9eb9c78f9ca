import type { Service } from "../../../config/sections/services.ts";
import { NEW_RELIC_HOSTS } from "../../../config/service-types.ts";
import type { Api } from "../../services/api.ts";
import { nameRows, needName } from "../../services/discover.ts";
import { invalid } from "../../services/fields.ts";
import { listAt, required, valueAt } from "../../services/reply.ts";
import type { DiscoverArgs, Operation, Request, Vendor } from "../../services/types.ts";

export const ACCOUNT = "data.actor.account";
const NRQL = `query($accountId:Int!,$q:Nrql!,$t:Seconds){actor{account(id:$accountId){
nrql(query:$q,timeout:$t){results metadata{messages facets timeWindow{begin end}}}}}}`;
const NRQL_SECONDS = 50;
const PASSING = /^(TOO_MANY_REQUESTS|SERVER_ERROR|INTERNAL_SERVER_ERROR)$/;

interface Account {
  account_id?: string | undefined;
  region?: string | undefined;
}

interface GraphError {
  message?: string;
  extensions?: { errorClass?: string };
}

export const newRelic: Vendor = {
  title: "New Relic",
  types: ["newrelic"],
  impliedPath: /\/graphql$/,
  longIntegers: true,
  serves: (service, args) => mismatch(args, service) === undefined,
  // Errors beside usable data are passed on as notes.
  errorIn: (reply) => (holdsData(valueAt(reply, "data")) ? undefined : messagesIn(reply).join("; ")),
  isPassing: (status, reply) =>
    status === 502 ||
    status === 503 ||
    errorsIn(reply).some(({ extensions }) => PASSING.test(extensions?.errorClass ?? "")),
  async check(api) {
    const reply = await api.send({ path: "/graphql", json: { query: "{actor{accounts{id name}}}" } });
    return `accounts: ${listAt<{ id: number }>(reply, "data.actor.accounts")
      .map(({ id }) => id)
      .join(", ")}`;
  },
  discover: {
    metrics: listing("metric", () => "SELECT uniques(metricName, 10000) FROM Metric"),
    indices: listing("event type", () => "SHOW EVENT TYPES"),
    fields: listing(
      "field",
      (args) => `SELECT keyset() FROM \`${plain(needName(args, "an event type, such as Log"))}\``,
    ),
  },
};

/** Documents are constants, and every value is a variable. */
export function graphql(args: Account, service: Service, query: string, variables: object): Request {
  const wrong = mismatch(args, service);
  if (wrong) invalid(wrong);
  const headers: Record<string, string> = query.includes("aiIssues")
    ? { "nerd-graph-unsafe-experimental-opt-in": "AiIssues" }
    : {};
  const account = query.includes("$accountId") ? { accountId: Number(args.account_id) } : {};
  return {
    path: "/graphql",
    headers,
    json: { query: query.replaceAll("\n", ""), variables: { ...account, ...variables } },
  };
}

export function nrqlRequest(args: Account, service: Service, q: string): Request {
  return graphql(args, service, NRQL, { q, t: NRQL_SECONDS });
}

/** Sends a request with more variables, such as a cursor, and notes the errors that come beside its data. */
export async function ask(api: Api, request: Request, more: object = {}): Promise<unknown> {
  const { query, variables } = request.json as { query: string; variables: object };
  const reply = await api.send({ ...request, json: { query, variables: { ...variables, ...more } } });
  api.note(...messagesIn(reply).map((message) => `Partial: ${message}`));
  return reply;
}

/** A name for use within NRQL's quotes, whose escapes are not documented. */
export function plain(name: string): string {
  return /['"`\\\n\r]/.test(name)
    ? invalid(`${JSON.stringify(name)} cannot hold quotes, backslashes or line breaks.`)
    : name;
}

function mismatch({ account_id, region }: Account, service: Service): string | undefined {
  if (account_id && service.account_id && account_id !== service.account_id) {
    return `This New Relic service is configured for account ${service.account_id}, not ${account_id}.`;
  }
  const own =
    Object.keys(NEW_RELIC_HOSTS).find((key) => service.url.includes(`//${NEW_RELIC_HOSTS[key]}.newrelic.com`)) ??
    service.region;
  return region && own && region !== own ? `This New Relic service is in region ${own}. Leave region out.` : undefined;
}

function errorsIn(reply: unknown): GraphError[] {
  const errors = valueAt<GraphError[]>(reply, "errors");
  return Array.isArray(errors) ? errors.filter((error) => !error?.message?.startsWith("This field is deprecated")) : [];
}

function messagesIn(reply: unknown): string[] {
  return errorsIn(reply).map((error) => error?.message ?? "no reason given");
}

function holdsData(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(holdsData) : value != null;
}

function listing(noun: string, statement: (args: DiscoverArgs) => string): Operation<DiscoverArgs> {
  return {
    request(args, { service, time }) {
      const account_id = service.account_id ?? args.match;
      if (!/^\d+$/.test(account_id ?? ""))
        invalid("This service has no account_id configured. Give the account's id as match.");
      return nrqlRequest({ account_id }, service, `${statement(args)} SINCE ${time(args.start, Number)}`);
    },
    async run({ api, request }) {
      const results = listAt<Record<string, unknown>>(required(await ask(api, request), ACCOUNT), "nrql.results");
      const names = results.flatMap((row) => row.key ?? row.allKeys ?? Object.values(row).flat());
      return nameRows(noun, names.map(String));
    },
  };
}
