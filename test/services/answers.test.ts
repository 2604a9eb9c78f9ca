import { expect, test } from "vitest";
import { Raw } from "../http/server.ts";
import { sandbox } from "../support/sandbox.ts";
import { T0 } from "./stand-ins/common.ts";
import { standIn } from "./stand-ins/index.ts";
import { envelope } from "./stand-ins/metrics.ts";
import { list } from "./stand-ins/splunk.ts";

// Calls and replies that are easy to get wrong without anyone noticing.

test("an address that does not parse is named by its variable, because it may hold a login", async () => {
  const runtime = await sandbox({ env: { PROMETHEUS_URL: "admin:plainword@localhost:9090" } }).runtime();
  const result = await runtime.call("prometheus_query", { query: "up" });
  expect(result.text).toContain("($PROMETHEUS_URL) cannot be used");
  expect(JSON.stringify(result)).not.toContain("plainword");
});

test("Prometheus takes end alone as an instant, and a range before time", async () => {
  const metrics = await standIn("prometheus");
  const end = T0 / 1000;
  expect((await metrics.call("prometheus_query", { query: "up", end })).text).toContain("also give start");
  const both = await metrics.call("prometheus_query", { query: "up", start: end - 600, end, time: "now" });
  expect(both.text).toContain("time was not used");
  expect(metrics.seen).toMatchObject([
    { path: "/api/v1/query", query: { time: `${end}` } },
    { path: "/api/v1/query_range", query: { end: `${end}` } },
  ]);
});

test("an infinite value is the largest", async () => {
  const metrics = await standIn("prometheus");
  const values = ["-Inf", "-1", "+Inf", "2"];
  const samples = values.map((value) => ({ value: [1, value] }));
  metrics.interfere(() => envelope("vector", samples));
  const { data } = await metrics.call("prometheus_query", { query: "up" });
  expect(data.rows.map((row) => row.__value__)).toEqual(["+Inf", "2", "-1", "-Inf"]);
});

test.each([
  ["prometheus", "prometheus_query", { query: "up", timeout: "" }],
  ["loki", "loki_query", { query: '{app="api"}', start: "", end: "" }],
  ["grafana", "grafana_query", { datasource_uid: "prom", query: "up", from: "", to: "" }],
  ["grafana", "grafana_alert_list", { dashboard_uid: "" }],
  ["splunk", "splunk_search", { query: "error", earliest_time: "", latest_time: "" }],
])("%s: %s takes empty text for an argument that is left out", async (type, tool, args) => {
  expect((await (await standIn(type)).call(tool, args)).status).toBe("ok");
});

test("a full page with no total may not be the last", async () => {
  const search = await standIn("elasticsearch");
  search.interfere(() => ({ hits: { hits: [{ _id: "a" }, { _id: "b" }] } }));
  const { text } = await search.call("elasticsearch_query", { index: "logs", size: 2, from: 2 });
  expect(text).toContain("of at least 4 matches. For more, use from=4");
});

test("SQL rows with a date and numbers stay rows, unless the date is called time", async () => {
  const grafana = await standIn("grafana");
  async function answer(name) {
    const fields = [
      { name, type: "time" },
      { name: "id", type: "number" },
    ];
    const frames = [{ schema: { fields }, data: { values: [[T0], [1007]] } }];
    grafana.interfere(({ method }) => (method === "POST" ? { results: { A: { frames } } } : undefined));
    return (await grafana.call("grafana_query", { datasource_uid: "pg", query: "SELECT * FROM orders" })).data;
  }
  expect((await answer("created")).rows).toEqual([{ created: "2026-01-01T00:00:00Z", id: 1007 }]);
  expect((await answer("time")).series).toHaveLength(1);
});

test("a Grafana viewer's PromQL runs unasked, and a source of unknown type still asks", async () => {
  const grafana = await standIn("grafana");
  grafana.interfere(({ path }) => {
    if (path.startsWith("/api/datasources")) return new Raw(403, { message: "Access denied" });
    if (path === "/api/frontend/settings") return { datasources: { Metrics: { uid: "prom", type: "prometheus" } } };
  });
  expect((await grafana.call("grafana_query", { datasource_uid: "prom", query: "up" })).status).toBe("ok");
  expect((await grafana.call("grafana_query", { datasource_uid: "pg", query: "up" })).status).toBe("pending");
});

test("Datadog's series of one metric can be told apart, and a 503 does not wait for the rate limit", async () => {
  const datadog = await standIn("datadog");
  const series = ["avg", "max"].map((aggr) => ({ metric: "cpu", scope: "*", aggr, pointlist: [[T0, 1]] }));
  datadog.interfere(() =>
    datadog.seen.length === 1 ? new Raw(503, "", { "x-ratelimit-reset": "600" }) : { status: "ok", series },
  );
  const { text } = await datadog.call("datadog_metric_query", {
    query: "avg:cpu{*},max:cpu{*}",
    from: "1h",
    to: "now",
  });
  expect(text).toMatch(/\{aggr="avg"\}.*\{aggr="max"\}/s);
});

test("a null is shown", async () => {
  const newRelic = await standIn("newrelic");
  newRelic.interfere(() => ({ data: { actor: { account: { nrql: { results: [{ "average.duration": null }] } } } } }));
  const { text } = await newRelic.call("newrelic_nrql_query", { account_id: 1, query: "SELECT average(duration)" });
  expect(text).toContain("average.duration: null");
});

test("saved searches of one name and app are told apart by their owner", async () => {
  const splunk = await standIn("splunk");
  const name = "Errors in the last hour";
  const saved = ["dev", "ops"].map((owner) => ({ name, acl: { owner, app: "shop" }, content: { search: "error" } }));
  splunk.interfere(({ path }) => (path.endsWith("/saved/searches") ? list(saved) : undefined));
  expect((await splunk.call("splunk_saved_search_run", { name })).text).toContain("app=shop owner=ops");
  expect((await splunk.call("splunk_saved_search_run", { name, owner: "ops", max_count: 5 })).status).toBe("ok");
  expect(splunk.seen.at(-1).form.count).toBe("5");
});

test("an incident other than the one asked for is no answer", async () => {
  const tickets = await standIn("servicenow");
  tickets.interfere(() => ({ result: [{ number: "INC0000001", short_description: "Another" }] }));
  const { status, text } = await tickets.call("servicenow_incident_get", { identifier: "INC0012345" });
  expect([status, text]).toEqual(["failed", expect.stringContaining("ignored the number")]);
});
