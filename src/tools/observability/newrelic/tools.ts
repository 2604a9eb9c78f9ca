import { z } from "zod";
import type { Tool } from "../../../runtime/tool.ts";
import type { Api } from "../../services/api.ts";
import { clockTime, count, invalid, rangeOf, TIME_SPELLINGS, words } from "../../services/fields.ts";
import { listAt, Refusal, required, valueAt } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import type { Request } from "../../services/types.ts";
import type { Row } from "../../services/views/rows.ts";
import { onlyReading, runNrql } from "./nrql.ts";
import { ACCOUNT, ask, graphql, newRelic, nrqlRequest, plain } from "./vendor.ts";

const POLICIES = `query($accountId:Int!,$c:String){actor{account(id:$accountId){alerts{
policiesSearch(cursor:$c){totalCount nextCursor policies{id name incidentPreference}}}}}}`;
const ENTITIES = `query($q:String!,$n:Int,$c:String){actor{entitySearch(query:$q,options:{limit:$n}){
count results(cursor:$c){nextCursor entities{guid name type domain entityType reporting alertSeverity tags{key values}}}}}}`;
const ACKNOWLEDGE = `mutation($accountId:Int!,$i:ID!){
aiIssuesAckIssue(accountId:$accountId,issueId:$i){error result{action accountId issueId}}}`;
const STATES = ["CREATED", "ACTIVATED", "DEACTIVATED", "CLOSED"] as const;
const ISSUES = `${ACCOUNT}.aiIssues.issues`;
/** Left alone, the service looks back only a day, and an older issue that is still open would be missed. */
const ISSUES_SINCE = "now-30d";
const MOST_ISSUES = 1_000;
const ENTITIES_A_PAGE = 200;

const region = z.enum(["us", "eu"]).optional().describe("Default: as configured");
const account = {
  account_id: z
    .string()
    .trim()
    .regex(/^\d{1,10}$/, "must be the account's number"),
  region,
};

const nrqlQuery = serviceTool(newRelic, {
  name: "newrelic_nrql_query",
  description: "Run NRQL. Without SINCE it covers the last hour.",
  input: { ...account, query: words() },
  examples: [{ account_id: "1", query: "SELECT count(*) FROM TransactionError FACET appName SINCE 30 minutes ago" }],
  request: (args, { service }) => nrqlRequest(args, service, onlyReading(args.query)),
  run: runNrql,
});

const metricsQuery = serviceTool(newRelic, {
  name: "newrelic_metrics_query",
  description: "An entity's metrics over time. Names with a slash are APM timeslices; others are dimensional.",
  input: {
    ...account,
    entity_guid: words(),
    metric_names: z.array(words()).min(1).max(50),
    from: words(TIME_SPELLINGS),
    to: words(),
  },
  examples: [
    { account_id: "1", entity_guid: "MXxBUE0", metric_names: ["apm.service.error.count"], from: "now-1h", to: "now" },
  ],
  request(args, { service, time, now }) {
    rangeOf(args.from, args.to, now);
    const names = args.metric_names.map(plain);
    const slices = names.filter((name) => name.includes("/") || /^[A-Z]\w*$/.test(name));
    if (slices.length > 0 && slices.length < names.length)
      invalid("Ask for timeslices and dimensional metrics in separate calls.");
    const entity = `FROM Metric WHERE entity.guid = '${plain(args.entity_guid)}'`;
    const value = "newrelic.timeslice.value";
    const select =
      slices.length > 0
        ? `average(${value}), count(${value}) ${entity} AND metricTimesliceName IN ('${names.join("', '")}') FACET metricTimesliceName LIMIT MAX`
        : `${names.map((name) => `average(\`${name}\`)`).join(", ")} ${entity}`;
    return nrqlRequest(
      args,
      service,
      `SELECT ${select} SINCE ${time(args.from, Number)} UNTIL ${time(args.to, Number)} TIMESERIES`,
    );
  },
  run: async (call) => ({ ...(await runNrql(call)), about: rangeOf(call.args.from, call.args.to, call.now).about }),
});

const alertsList = serviceTool(newRelic, {
  name: "newrelic_alerts_list",
  description: "List alert policies. For what is firing, use newrelic_incidents_list.",
  input: { ...account, limit: count(50, 5_000) },
  examples: [{ account_id: "1" }],
  request: (args, { service }) => graphql(args, service, POLICIES, {}),
  run: async ({ args, api, request }) => ({
    noun: "policy",
    plural: "policies",
    rows: await pages(api, request, `${ACCOUNT}.alerts.policiesSearch`, "policies", args.limit),
  }),
});

const incidentsList = serviceTool(newRelic, {
  name: "newrelic_incidents_list",
  description: "List New Relic issues of the last 30 days.",
  input: {
    ...account,
    states: z.array(z.enum(STATES)).min(1).default(["ACTIVATED", "CREATED"]).describe("Default: the open ones"),
  },
  examples: [{ account_id: "1" }],
  request: (args, { service, time }) =>
    graphql(args, service, issuesIn(args.states), { from: time(ISSUES_SINCE, Number), to: time("now", Number) }),
  async run({ api, request, now }) {
    const issues = await pages(api, request, ISSUES, "issues", MOST_ISSUES);
    const at = (time: unknown): unknown => (typeof time === "number" ? clockTime(time) : time);
    const rows = issues.map(
      ({ issueId, state, priority, activatedAt, acknowledgedAt, closedAt, entityNames, title }) => ({
        ...{
          issueId,
          state,
          priority,
          activated: at(activatedAt),
          acknowledged: at(acknowledgedAt),
          closed: at(closedAt),
        },
        ...{ entities: entityNames, title },
      }),
    );
    return { noun: "issue", rows, about: rangeOf(ISSUES_SINCE, "now", now).about };
  },
});

const entitySearch = serviceTool(newRelic, {
  name: "newrelic_entity_search",
  description: "Find New Relic entities and their guids.",
  input: { query: words("name LIKE 'api' AND domain = 'APM'"), limit: count(50, 5_000), region },
  examples: [{ query: "alertSeverity = 'CRITICAL'" }],
  request: (args, { service }) =>
    graphql(args, service, ENTITIES, { q: args.query, n: args.limit < ENTITIES_A_PAGE ? args.limit : undefined }),
  async run({ args, api, request }) {
    const entities = await pages(api, request, "data.actor.entitySearch.results", "entities", args.limit);
    const total = valueAt<number>(api.replies[0]?.json, "data.actor.entitySearch.count") ?? 0;
    if (total > entities.length) api.note(`${total} match in all, so there are more.`);
    const rows = entities.map(({ guid, domain, type, reporting, alertSeverity, name }) => ({
      guid,
      domain,
      type,
      reporting,
      alertSeverity,
      name,
    }));
    return { noun: "entity", plural: "entities", rows };
  },
});

const incidentAck = serviceTool(newRelic, {
  name: "newrelic_incident_ack",
  description: "Acknowledge a New Relic issue.",
  input: { ...account, issue_id: words() },
  examples: [{ account_id: "1", issue_id: "3f2a" }],
  timeout: 30,
  changes: "acknowledges a New Relic issue",
  request: (args, { service }) => graphql(args, service, ACKNOWLEDGE, { i: args.issue_id }),
  async preview({ args, api, service, time }) {
    const request = graphql(args, service, issuesIn(["ACTIVATED", "CREATED"]), {
      from: time(ISSUES_SINCE, Number),
      to: time("now", Number),
    });
    const open = await api.aside((aside) => pages(aside, request, ISSUES, "issues", MOST_ISSUES));
    const issue = open?.find(({ issueId }) => issueId === args.issue_id);
    const what = issue
      ? `${issue.priority}, ${JSON.stringify(issue.title)}`
      : open
        ? "not among the open issues"
        : "its title could not be read";
    return `Acknowledges issue ${args.issue_id} (${what}) in account ${args.account_id}. Its responders are told that it is taken.`;
  },
  async run({ args, api, request }) {
    const answer = required(await ask(api, request), "data.aiIssuesAckIssue");
    const error = valueAt(answer, "error");
    if (error) throw new Refusal(`New Relic did not acknowledge the issue: ${error}`);
    required(answer, "result");
    return { text: `Acknowledged issue ${args.issue_id}.` };
  },
});

/** The states are enum members that the schema has checked, so they can stand in the document. */
function issuesIn(states: (typeof STATES)[number][]): string {
  return `query($accountId:Int!,$from:EpochMilliseconds!,$to:EpochMilliseconds!,$c:String){actor{account(id:$accountId){aiIssues{
issues(filter:{states:[${states.join(",")}]},timeWindow:{startTime:$from,endTime:$to},cursor:$c){
nextCursor issues{issueId title priority state activatedAt closedAt acknowledgedAt entityGuids entityNames}}}}}}`;
}

async function pages(api: Api, request: Request, path: string, key: string, limit: number): Promise<Row[]> {
  const { items, more } = await api.collect<Row>(limit, async (c) => {
    const page = required(await ask(api, request, { c }), path);
    return { items: listAt(page, key), next: valueAt<string>(page, "nextCursor") };
  });
  if (more) api.note(`Cut at the limit of ${limit}: there are more.`);
  return items;
}

export const newRelicTools: Tool[] = [nrqlQuery, alertsList, incidentsList, entitySearch, metricsQuery, incidentAck];
