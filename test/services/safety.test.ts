import { expect, test, vi } from "vitest";
import { gradeSpl } from "../../src/tools/siem/spl.ts";
import { Raw, serve } from "../http/server.ts";
import { approve } from "../support/sandbox.ts";
import { TOKEN } from "./stand-ins/common.ts";
import { standIn } from "./stand-ins/index.ts";
import { hits } from "./stand-ins/metrics.ts";

test("credentials go to a service's name or exact address, and nowhere else", async () => {
  const metrics = await standIn("prometheus");
  for (const endpoint of ["main", `${metrics.url}/`, `${metrics.url}/api/v1`]) {
    expect((await metrics.call("prometheus_query", { endpoint, query: "up" })).status).toBe("ok");
  }
  const other = await serve(() => new Raw(401));
  for (const endpoint of [other.url, `${metrics.url}/other`]) {
    expect((await metrics.call("prometheus_query", { endpoint, query: "up" })).text).toContain("sent no credentials");
  }
  metrics.interfere(() => new Raw(302, "", { location: other.url }));
  expect((await metrics.call("prometheus_query", { query: "up" })).text).toContain("which is not followed");
  expect(other.seen.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("secrets in a reply are masked before a table parts them from their names or cuts them", async () => {
  const search = await standIn("elasticsearch");
  const document = (n) => ({
    _id: n,
    _source: { password: `plainword${n}`, note: `${"x".repeat(85 + (n % 10))} ${TOKEN} ${"y".repeat(50)}` },
  });
  search.interfere(() => hits(Array.from({ length: 100 }, (_, n) => document(n))));
  const result = await search.call("elasticsearch_query", { index: "logs", size: 100 });
  const stored = await search.call("read_output", { id: result.output_id, grep: "plainword" });
  expect(result.text).toContain("100 documents");
  expect(JSON.stringify(result) + stored.text).not.toMatch(/plainword\d|stand-/);
});

test("a relative end means what it meant when the person saw it", async () => {
  const grafana = await standIn("grafana");
  const args = { matchers: [{ name: "a", value: ".+", isRegex: true }], ends_at: "now+2h", comment: "c" };
  const { approval_id } = await grafana.call("grafana_alert_silence", args);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 300_000);
  const { shown } = await grafana.approved("grafana_alert_silence", args).finally(() => clock.mockRestore());
  expect(shown.id).toBe(approval_id);
  expect(shown.preview).toContain("EVERY alert");
  expect(shown.preview).toContain(`until ${grafana.writes()[0].json.endsAt.slice(0, 19)}`);
});

test("readonly mode lists no write, and refuses SPL that writes", async () => {
  const splunk = await standIn("splunk", { config: { mode: "readonly" } });
  const names = splunk.runtime.tools().map(({ name }) => name);
  expect(names.filter((name) => name.startsWith("splunk"))).toEqual([
    "splunk_search",
    "splunk_alerts_list",
    "splunk_saved_searches",
    "splunk_saved_search_run",
    "splunk_indexes_list",
  ]);
  expect((await splunk.call("splunk_search", { query: "x | delete" }, approve)).status).toBe("denied");
  expect(splunk.seen).toEqual([]);
  const run = async (args) => (await splunk.call("splunk_saved_search_run", args, approve)).status;
  expect(await run({ name: "Clean up / web" })).toBe("denied");
  expect(await run({ name: "Errors in the last hour", trigger_actions: true })).toBe("denied");
  expect(splunk.writes()).toEqual([]);
  expect(await run({ name: "Errors in the last hour" })).toBe("ok");
});

test.each([
  "index=web delete collect",
  'index=web "a | delete" | rex "[a-z]\\"|x" | stats count',
  "| tstats count where index=* by index",
  "index=a [search index=b | fields id] | append [| inputlookup x]",
  "SEARCH x\n| TOP host",
])("SPL %s reads", (query) => expect(gradeSpl(query).risk).toBe("safe"));

test.each([
  "index=web | DELETE",
  "search|delete",
  "x |\n\tcollect index=y",
  "x [search y | outputlookup z]",
  "x | appendpipe [outputcsv z]",
  'x | map search="| delete"',
  "x `a_macro`",
  'x ``` " ``` | delete ``` " ```',
  'x \\" | delete | search \\"',
  'x "a\\\\" | sendemail to="b"',
  'x "open | delete',
  "| rest /services/storage/passwords",
  "x | someappcommand",
  'x | "delete"',
  'x | [makeresults | eval search="delete" | return $search]',
  'x | append [ [| makeresults | eval search="delete"] ]',
])("SPL %s asks", (query) => expect(gradeSpl(query).risk).toBe("high"));

test("a saved search is graded by its SPL and its actions", async () => {
  const splunk = await standIn("splunk");
  for (const args of [{ name: "Clean up / web" }, { name: "Errors in the last hour", trigger_actions: true }]) {
    expect((await splunk.call("splunk_saved_search_run", args)).status).toBe("pending");
  }
  expect(splunk.writes()).toEqual([]);
  const { shown, status } = await splunk.approved("splunk_saved_search_run", { name: "Clean up / web" });
  expect([status, shown.preview]).toEqual(["ok", expect.stringContaining("index=web | delete")]);
});

test.each([
  ["logs", '{app="api"}', "db timeout"],
  ["pg", "SELECT customer, count(*) FROM orders WHERE $__timeFilter(created) GROUP BY 1", "customer  orders"],
  ["pg", "SELECT 1; DELETE FROM orders WHERE id = 1", "[approval_id="],
  ["pg", "WITH gone AS (UPDATE orders SET a = 1 WHERE id = 1 RETURNING *) SELECT * FROM gone", "[approval_id="],
  ["odd", "anything", "[approval_id="],
])("through Grafana, %s with %s gives %s", async (datasource_uid, query, words) => {
  expect((await (await standIn("grafana")).call("grafana_query", { datasource_uid, query })).text).toContain(words);
});

const range = { from: "1h", to: "now" };
test.each([
  ["prometheus", "prometheus_query", { query: "up", endpoint: "http://127.0.0.1:1/api/v1/admin?x=" }],
  ["prometheus", "prometheus_query", { query: "up", start: "now", end: "now-1h" }],
  ["prometheus", "prometheus_query", { query: "up", time: "01/02/2026" }],
  ["prometheus", "service_discover", { list: "label_values", name: ".." }],
  ...["logs/_delete_by_query?x=", "logs/_doc#", "..", "_bulk", "a,,b", "a%2f_doc"].map((index) => [
    "elasticsearch",
    "elasticsearch_query",
    { index },
  ]),
  ["elasticsearch", "elasticsearch_query", { index: "logs", query: { query: {} } }],
  ["grafana", "grafana_dashboard_get", { dashboard_uid: "../../admin/users" }],
  [
    "grafana",
    "grafana_alert_silence",
    { matchers: [{ name: "a", value: "b", isEqual: false }], ends_at: "1h", comment: "c" },
  ],
  ["grafana", "grafana_alert_silence", { matchers: [{ name: "a", value: "b" }], ends_at: "2024-01-01", comment: "c" }],
  ["datadog", "datadog_downtime_create", { scope: ["env:dev OR env:prod"] }],
  ["datadog", "datadog_monitor_mute", { monitor_id: 1, scope: "host:*" }],
  ["newrelic", "newrelic_nrql_query", { account_id: 1, query: "FROM Log DELETE WHERE a = 1" }],
  ["newrelic", "newrelic_nrql_query", { account_id: 2, query: "SELECT * FROM Log" }],
  ["newrelic", "newrelic_metrics_query", { account_id: 1, entity_guid: "a' OR '1", metric_names: ["m"], ...range }],
  ["splunk", "splunk_search", { query: "x", earliest_time: "rt-5m" }],
  ["servicenow", "servicenow_cmdb_query", { class: "sys_user" }],
  ["servicenow", "servicenow_incident_get", { identifier: "INC1^ORactive=true" }],
  ["servicenow", "servicenow_incident_query", { query: "number=javascript:gs.getUser()" }],
  ...["priority = 1", "priority=1 AND active=true", "state==1", "stateEQUALS1"].map((query) => [
    "servicenow",
    "servicenow_incident_query",
    { query },
  ]),
  ["servicenow", "servicenow_incident_create", { short_description: "x", assignment_group: "a^NQactive=true" }],
  ["servicenow", "servicenow_incident_create", { short_description: "javascript:gs.log(1)" }],
])("%s: %s refuses %j and sends nothing", async (type, tool, args) => {
  const service = await standIn(type);
  expect(await service.call(tool, args, approve)).toMatchObject({ status: "error", fault: "invalid" });
  expect(service.seen).toEqual([]);
});

test("index expressions and date calls that are harmless pass", async () => {
  const search = await standIn("elasticsearch");
  await search.call("elasticsearch_query", { index: "<logs-{now/d}>, .ds-*,-old,eu:logs-*" });
  expect(decodeURIComponent(search.seen[0].path.split("/")[1])).toBe("<logs-{now/d}>,.ds-*,-old,eu:logs-*");
  const query =
    "opened_at>javascript:gs.hoursAgo(2)^ORstateNOT IN6,7^descriptionLIKEdisk or memory^cmdb_ciISNOTEMPTY^ORDERBYnumber";
  expect((await (await standIn("servicenow")).call("servicenow_incident_query", { query })).status).toBe("ok");
});
