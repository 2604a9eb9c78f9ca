import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Raw } from "../http/server.ts";
import { approve } from "../support/sandbox.ts";
import { standIn } from "./stand-ins/index.ts";
import { envelope } from "./stand-ins/metrics.ts";
import { list } from "./stand-ins/splunk.ts";

// Private certificates and proxies are in test/http/tls-proxy.test.ts.

const [start, end] = ["2026-01-01T00:00:00Z", "2026-01-01T01:00:00Z"];

test.each(["backward", "forward"])(
  "logs cut at the limit say so, are merged, and go on %s without a hole",
  async (direction) => {
    const loki = await standIn("loki");
    const args = { query: '{app="api"}', limit: 1_000, direction };
    const numbers = ({ data }) => data.logs.map(({ message }) => Number(message.slice(5)));
    const run = (first) => Array.from({ length: 1_000 }, (_, n) => first + n);
    const page = await loki.call("loki_query", { ...args, start, end });
    expect(page.text).toMatch(/Cut at the limit of 1000 lines, which cover only 2026\S+ to 2026/);
    expect(numbers(page)).toEqual(run(direction === "forward" ? 0 : 5_000));
    const next = /start="(?<start>\d+)" and end="(?<end>\d+)"/.exec(page.text).groups;
    expect(numbers(await loki.call("loki_query", { ...args, ...next }))).toEqual(
      run(direction === "forward" ? 999 : 4_001),
    );
  },
);

test("an empty result echoes its time and today's date, and suggests near names", async () => {
  const metrics = await standIn("prometheus");
  metrics.interfere(({ path }) => (path.endsWith("query") ? envelope("vector", []) : undefined));
  const { text } = await metrics.call("prometheus_query", {
    query: 'sum by (job) (rate(http_request_total{job="apy",jop="x"}[5m]))',
    time: "2023-10-01",
  });
  expect(text).toMatch(/at 2023-10-01T00:00:00Z. It is now 2\d{3}-/);
  for (const name of ["http_requests_total", "api", "job"]) expect(text).toContain(`Did you mean "${name}"?`);
});

test("a step that is too fine is raised, and the server's error is passed on", async () => {
  const metrics = await standIn("prometheus");
  const { text, status } = await metrics.call("prometheus_query", { query: "up", start: "now-2d", step: "10s" });
  expect([status, metrics.seen[0].query.step]).toEqual(["ok", "30"]);
  expect(text).toContain("too fine for this range, so 30s was used");
  metrics.interfere(() => new Raw(422, { status: "error", error: "too many samples" }));
  expect(await metrics.call("prometheus_query", { query: "up" })).toMatchObject({
    status: "failed",
    text: "Prometheus answered HTTP 422: too many samples",
  });
});

test("a tenant header comes from the configuration, and a long query goes in a form", async () => {
  const mimir = await standIn("prometheus", { service: { headers: { "X-Scope-OrgID": "shop" } } });
  await mimir.call("prometheus_query", { query: `up{a="${"x".repeat(3_000)}"}` });
  expect(mimir.seen).toMatchObject([{ method: "POST", headers: { "x-scope-orgid": "shop" } }]);
});

test("a rate limit in mid-paging is waited out, or leaves the pages so far marked as partial", async () => {
  const datadog = await standIn("datadog");
  const args = { query: "*", from: start, to: end, limit: 2_000 };
  const resets = ["0"];
  datadog.interfere(({ json }) =>
    json.page.cursor && resets.length > 0
      ? new Raw(429, { errors: ["Too many"] }, { "x-ratelimit-reset": resets.pop() })
      : undefined,
  );
  expect((await datadog.call("datadog_log_query", args)).data.logs).toHaveLength(1_500);
  resets.push("600");
  const { status, text, data } = await datadog.call("datadog_log_query", args);
  expect([status, data.logs.length]).toEqual(["ok", 1_000]);
  expect(text).toMatch(/Partial: only the first 1000.*in 600 s.*cursor="1000"/s);
});

test("a write that was plainly refused by a rate limit is sent again", async () => {
  const datadog = await standIn("datadog");
  datadog.interfere(() => (datadog.seen.length === 1 ? new Raw(429, "", { "retry-after": "0" }) : undefined));
  expect((await datadog.call("datadog_event_post", { title: "a", text: "b" }, approve)).status).toBe("ok");
  expect(datadog.seen).toHaveLength(2);
});

test("a read is repeated after a broken connection, but not after the server's own timeout", async () => {
  const metrics = await standIn("prometheus");
  metrics.interfere((_request, response) => (metrics.seen.length === 1 ? response.destroy() && "silence" : undefined));
  expect((await metrics.call("prometheus_query", { query: "up" })).status).toBe("ok");
  metrics.interfere(() => new Raw(503, { status: "error", errorType: "timeout", error: "timed out" }));
  await metrics.call("prometheus_query", { query: "up" });
  expect(metrics.seen).toHaveLength(3);
});

test("SPL that starts with a pipe is left alone, and the range goes as parameters", async () => {
  const splunk = await standIn("splunk");
  const query = "| mstats avg(_value) WHERE index=m";
  expect((await splunk.call("splunk_search", { query, earliest_time: "-1d@d", latest_time: end })).status).toBe("ok");
  expect(splunk.seen[0].form).toMatchObject({ search: query, earliest_time: "-1d@d", latest_time: "1767229200" });
});

test("a Splunk from before the second API still works, and a failed job gives its reason", async () => {
  const splunk = await standIn("splunk", { options: { jobs: "/services/search/jobs" } });
  expect((await splunk.call("splunk_search", { query: "error" })).text).toContain("web1");
  const content = { dispatchState: "FAILED", isFailed: true, messages: [{ type: "FATAL", text: "bad regex" }] };
  splunk.interfere(({ path }) => (path.endsWith("17.42") ? list([{ content }]) : undefined));
  expect(await splunk.call("splunk_search", { query: "error" })).toMatchObject({
    status: "failed",
    text: expect.stringContaining("bad regex"),
  });
});

test.each(["/jobs", "/17.42"])("a Splunk job is cancelled when its call ends during %s", async (during) => {
  const splunk = await standIn("splunk");
  const cancel = new AbortController();
  splunk.interfere(({ path }) => (path.endsWith(during) ? cancel.abort() : undefined));
  expect((await splunk.call("splunk_search", { query: "error" }, { signal: cancel.signal })).fault).toBe("cancelled");
  expect(splunk.seen.at(-1)).toMatchObject({
    path: "/services/search/v2/jobs/17.42/control",
    form: { action: "cancel" },
  });
});

test("ServiceNow's limit and fields go as parameters, and the limit holds here too", async () => {
  const tickets = await standIn("servicenow");
  const args = { limit: 1, fields: "number, state,priority" };
  const { text, data } = await tickets.call("servicenow_incident_query", args);
  expect(tickets.seen[0].query).toMatchObject({ sysparm_limit: "1", sysparm_fields: "number,state,priority" });
  expect(data.rows).toEqual([{ number: "INC0012345", state: "2 (In Progress)", priority: "1" }]);
  expect(text).toContain("of 3. For more, use offset=1");
  tickets.interfere(() => ({ result: [{ number: "1" }, { number: "2" }] }));
  expect((await tickets.call("servicenow_incident_query", args)).data.rows).toHaveLength(1);
});

test("what ServiceNow ignores in silence is said", async () => {
  const tickets = await standIn("servicenow");
  expect((await tickets.call("servicenow_incident_query", { query: "activ=false" })).text).toContain(
    "NOT FILTERED as asked: activ",
  );
  expect((await tickets.call("servicenow_incident_query", { query: "active=true" })).text).not.toContain(
    "NOT FILTERED",
  );
  const update = { sys_id: "0123456789abcdef0123456789abcdef", fields: { priority: "4", work_notes: "x" } };
  expect((await tickets.call("servicenow_incident_update", update, approve)).text).toMatch(
    /\npriority was NOT stored as sent: it is "1".$/,
  );
  expect(
    (await tickets.call("servicenow_incident_create", { short_description: "x", assignment_group: "Opps" })).text,
  ).toContain('no sys_user_group named "Opps"');
});

test("a dashboard is a summary, and its panels come by id", async () => {
  const grafana = await standIn("grafana");
  const { text } = await grafana.call("grafana_dashboard_get", { dashboard_uid: "api" });
  expect(text).toMatch(/^80 panels in "API"; folder: Shop; variables: \$job="api".*Panel 80/s);
  expect(text).not.toContain("metric_");
  const chosen = await grafana.call("grafana_dashboard_get", { dashboard_uid: "api", panel_ids: [75] });
  expect(chosen.text.match(/metric_\d+/g)).toEqual(["metric_75"]);
});

test("Grafana's filters hold although the server ignores them", async () => {
  const grafana = await standIn("grafana");
  const names = async (args) => (await grafana.call("grafana_alert_list", args)).data.rows.map(({ name }) => name);
  expect(await names({})).toEqual(["HighErrors", "Quiet"]);
  for (const args of [{ state: "ok" }, { state: "no_data" }, { folder_id: 1 }])
    expect(await names(args)).toEqual(["Quiet"]);
  expect((await grafana.call("grafana_alert_list", { folder_id: 9 })).status).toBe("failed");
});

test.each([
  ["grafana", "grafana_query", { datasource_uid: "prom", query: "rate(" }, "HTTP 207: parse error"],
  ["grafana", "grafana_query", { datasource_uid: "nope", query: "up" }, "Data sources: prom (prom, prometheus)"],
  ["datadog", "datadog_metric_query", { query: "x", from: "1h", to: "now" }, "HTTP 200: cannot parse query"],
  ["newrelic", "newrelic_nrql_query", { account_id: 1, query: "SELECT x" }, "HTTP 200: NRQL Syntax Error"],
  ["newrelic", "newrelic_incident_ack", { account_id: 1, issue_id: 'x"){' }, "no such issue"],
  ["loki", "loki_query", { query: '{app=~".*"}' }, "HTTP 400: parse error"],
  ["splunk", "splunk_saved_search_run", { name: "errors in the last hour" }, 'Did you mean "Errors in the last hour"?'],
])("%s: %s with %j fails in the service's words", async (type, tool, args, words) => {
  expect(await (await standIn(type)).call(tool, args, approve)).toMatchObject({
    status: "failed",
    text: expect.stringContaining(words),
  });
});

test("a reply past the limit is refused, by its declared length or as it is unpacked", async () => {
  const metrics = await standIn("prometheus");
  const bomb = new Raw(200, Buffer.concat(Array(1_000).fill(gzipSync(Buffer.alloc(2 ** 22)))), {
    "content-encoding": "gzip",
  });
  for (const answer of [
    () => bomb,
    (_request, response) => response.writeHead(200, { "content-length": 2 ** 32 }).write("{") && "silence",
  ]) {
    metrics.interfere(answer);
    expect((await metrics.call("prometheus_query", { query: "up" })).text).toContain("larger than 64 MB");
  }
  expect(metrics.seen).toHaveLength(2);
});
