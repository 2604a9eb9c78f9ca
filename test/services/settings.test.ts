import { expect, test } from "vitest";
import { loadSettings } from "../../src/config/settings.ts";
import { checkServices } from "../../src/tools/services/doctor.ts";
import { closedUrl, serve } from "../http/server.ts";
import { sandbox } from "../support/sandbox.ts";
import { TOKEN } from "./stand-ins/common.ts";
import { STAND_INS, standIn } from "./stand-ins/index.ts";

// These only read settings: no vendor's address is contacted.
const servicesOf = async (env, services = {}) => (await loadSettings({ env, config: { services } })).services;

test("services come from the vendors' variables", async () => {
  const env = {
    DD_API_KEY: "a",
    DD_SITE: "datadoghq.eu",
    NEW_RELIC_API_KEY: "b",
    NEW_RELIC_REGION: "EU",
    LOKI_ADDR: "http://loki:3100",
    LOKI_ORG_ID: "t",
    GRAFANA_API_KEY: "c",
  };
  expect(await servicesOf(env)).toEqual({
    loki: { type: "loki", url: "http://loki:3100", tenant: "t" },
    datadog: expect.objectContaining({ url: "https://api.datadoghq.eu", api_key_env: "DD_API_KEY" }),
    newrelic: expect.objectContaining({ url: "https://api.eu.newrelic.com" }),
  });
  const { credentials } = await loadSettings({ env, config: {} });
  expect(Object.keys(credentials.childEnv)).toEqual(["DD_SITE", "NEW_RELIC_REGION", "LOKI_ADDR", "LOKI_ORG_ID"]);
});

test("the usual credentials are lent only to the service that they are meant for", async () => {
  const [a, b] = ["http://a", "http://b"].map((url) => ({ type: "grafana", url }));
  const lent = async (env, services) =>
    Object.entries(await servicesOf({ GRAFANA_API_KEY: "k", ...env }, services)).flatMap(([name, { token_env }]) =>
      token_env === "GRAFANA_API_KEY" ? name : [],
    );
  expect(await lent({}, { a })).toEqual(["a"]);
  expect(await lent({}, { a, b })).toEqual([]);
  expect(await lent({}, { a: { ...a, token_env: "OWN" } })).toEqual([]);
  expect(await lent({ GRAFANA_URL: "http://b/" }, { a, b })).toEqual(["b"]);
  expect(await lent({ GRAFANA_URL: "http://c" }, { a })).toEqual(["grafana"]);
});

test.each([
  [{ type: "promethues", url: "http://a" }, 'Did you mean "prometheus"'],
  [{ type: "loki" }, "url must be set"],
  [{ type: "loki", url: "loki:3100" }, "must start with http"],
  [{ type: "loki", url: "http://a", password_env: "P" }, "username must be set"],
  [{ type: "loki", url: "http://a", token: "x" }, "token_env"],
])("the service %j is refused", (service, words) => expect(servicesOf({}, { service })).rejects.toThrow(words));

test("a login in an address is used, and never shown", async () => {
  const server = await serve(STAND_INS.prometheus());
  const runtime = await sandbox({ env: { PROMETHEUS_URL: server.url.replace("//", "//me:open%20sesame@") } }).runtime();
  await runtime.call("prometheus_query", { query: "up" });
  expect(server.seen[0].headers.authorization).toBe(`Basic ${btoa("me:open sesame")}`);
  expect(runtime.settings.services.prometheus.url).toBe(`${server.url}/`);
  expect(runtime.output.redactor.text("say open sesame")).not.toContain("sesame");
});

test("only configured services' tools are listed, and several of a type need a name", async () => {
  const url = await closedUrl();
  const services = { eu: { type: "loki", url }, us: { type: "loki", url, token_env: "UNSET" } };
  const runtime = await sandbox({ config: { services } }).runtime();
  const tools = runtime.tools().filter(({ name }) => /query|discover|splunk/.test(name));
  expect(tools).toMatchObject([
    { name: "loki_query", description: expect.stringContaining("eu, us") },
    { name: "service_discover" },
  ]);
  const said = async (args) => (await runtime.call("loki_query", { query: "x", ...args })).text;
  expect(await said({})).toContain("Set endpoint to one of eu, us");
  expect(await said({ endpoint: "eo" })).toContain('Did you mean "eu"');
  expect(await said({ endpoint: "us" })).toContain("UNSET, a credential for");
  expect((await runtime.call("datadog_monitor_list")).text).toContain("set DD_API_KEY");
});

test("the event collector is preferred to the management port", async () => {
  const [search, events] = [await serve(STAND_INS.splunk()), await serve(STAND_INS.splunk_hec())];
  const env = {
    SPLUNK_URL: search.url,
    SPLUNK_TOKEN: "other",
    SPLUNK_HEC_URL: `${events.url}/services/collector`,
    SPLUNK_HEC_TOKEN: TOKEN,
  };
  const { code } = await sandbox({ env }).cli(["call", "splunk_hec_send", 'event={"a":1}', "--yes"]);
  expect([code, events.seen[0].json]).toEqual([0, { event: { a: 1 }, source: "opsbelt", sourcetype: "opsbelt:event" }]);
});

test.each(Object.keys(STAND_INS))("doctor tells good credentials for %s from bad ones", async (type) => {
  const check = async (token) => {
    const { settings, http } = (await standIn(type, { token })).runtime;
    return (await checkServices(settings, http, new AbortController().signal))[0];
  };
  expect(await check(TOKEN)).toMatchObject({ subject: "service main", state: "ok" });
  expect(await check("a-wrong-value")).toMatchObject({ state: "failed", fix: expect.stringContaining("credentials") });
});

test("doctor checks a plain HTTP service, and names a wrong address", async () => {
  const { url } = await serve(() => ({}));
  const box = sandbox({
    config: { services: { up: { type: "http", url }, down: { type: "http", url: await closedUrl() } } },
    env: { LOKI_ADDR: "loki:3100" },
  });
  const { settings, http } = await box.runtime();
  const details = (await checkServices(settings, http, new AbortController().signal)).map(({ detail }) => detail);
  expect(details.join("\n")).toMatch(/answers HTTP 200\n.*refused.*\n.*must start with http/);
});

test.each([
  ["prometheus", { metrics: "up", labels: "job", label_values: "db", alerts: "Down" }, "job"],
  ["loki", { labels: "app", label_values: "db" }, "app"],
  ["elasticsearch", { indices: "logs", fields: "long" }, "logs"],
  ["grafana", { datasources: "some-plugin", alerts: "HighErrors" }],
  [
    "datadog",
    { metrics: "system.cpu.user", labels: "host:a", indices: "main", alerts: "Checkout 5xx" },
    "system.cpu.user",
  ],
  ["newrelic", { metrics: "apm.errors", indices: "Log", fields: "message" }, "Log"],
  ["splunk", { indices: "web", alerts: "Disk full" }],
  ["servicenow", { fields: "opened_at" }, "incident"],
])("discovery on %s", async (type, lists, name = undefined) => {
  const service = await standIn(type);
  for (const [list, words] of Object.entries(lists)) {
    expect(await service.call("service_discover", { list, name, search: words })).toMatchObject({
      risk: "safe",
      data: { rows: [expect.anything()] },
    });
  }
  const unasked = await service.call("service_discover", { name, search: Object.values(lists)[0] });
  expect(unasked.data.rows).toHaveLength(1);
  const lacking = type === "grafana" ? "metrics" : "datasources";
  expect((await service.call("service_discover", { list: lacking })).text).toContain(
    `It lists: ${Object.keys(lists).join(", ")}.`,
  );
});
