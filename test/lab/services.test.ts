import { beforeAll, describe, expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { startPrometheus, startVictoriaMetrics } from "./components/metrics.ts";
import { startOpenSearch } from "./components/opensearch.ts";

const HOUR = 3_600;
/** Two hours of data that ended at least an hour ago, so that nothing depends on the moment of the run. */
const START = (Math.floor(Date.now() / 1000 / HOUR) - 3) * HOUR;
const at = (minute) => new Date((START + minute * 60) * 1000).toISOString().replace(".000", "");
const samples = (value, minutes = 121) =>
  Array.from({ length: minutes }, (_, minute) => [START + minute * 60, value(minute)]);

async function client(type, url) {
  const box = sandbox({ config: { services: { real: { type, url } } } });
  return { box, call: (await box.runtime()).call };
}

describe.each([
  ["prometheus", startPrometheus],
  ["victoriametrics", startVictoriaMetrics],
])("%s", (type, start) => {
  const tool = `${type}_query`;
  let url: string;
  beforeAll(async () => {
    const server = await start([
      ...Array.from({ length: 30 }, (_, pod) => ({
        metric: `latency_seconds{job="api",pod="api-${pod}"}`,
        samples: samples((minute) => (pod === 17 && minute === 75 ? 9 : 0.2 + ((minute * 7 + pod) % 5) / 100)),
      })),
      { metric: 'requests_total{job="api"}', samples: samples((minute) => minute * 120) },
      { metric: 'queue_depth{job="worker"}', samples: samples(() => 4, 60) },
    ]);
    url = server.url;
    return server.stop;
  });

  test("a range names the spike first", async () => {
    const { text, data } = await (await client(type, url)).call(tool, {
      query: "latency_seconds",
      start: at(0),
      end: at(120),
    });
    expect(text).toContain(`30 series from ${at(0)} to ${at(120)}, step 15s`);
    expect(text.split("\n")[2]).toMatch(new RegExp(`^\\{pod="api-17"\\} min 0.2 .* max 9 .*spike to 9 at ${at(75)}`));
    expect(data.series[0].points).toContainEqual([(START + 75 * 60) * 1000, 9]);
  });

  test("a series that stops is said to", async () => {
    const query = '{__name__=~"queue_depth|requests_total"}';
    const { text } = await (await client(type, url)).call(tool, { query, start: at(0), end: at(120) });
    expect(text).toMatch(/queue_depth.* constant 4; no data after/);
  });

  test("instants in each spelling, scalars and long queries", async () => {
    const { call } = await client(type, url);
    for (const time of [at(30), START + 1_800, (START + 1_800) * 1000]) {
      expect((await call(tool, { query: "rate(requests_total[5m])", time })).data.rows).toMatchObject([
        { __value__: "2" },
      ]);
    }
    expect((await call(tool, { query: "6 * 7" })).text).toContain("__value__: 42");
    const long = `requests_total{job!="${"x".repeat(5_000)}"}`;
    expect((await call(tool, { query: long, time: at(1) })).text).toContain("__value__: 120");
  });

  test("two days at a step of ten seconds", async () => {
    const result = await (await client(type, url)).call(tool, { query: "queue_depth", start: "now-2d", step: "10s" });
    expect(result).toMatchObject({ status: "ok", text: expect.stringContaining("so 30s was used") });
  });

  test("empty and refused queries", async () => {
    const { call } = await client(type, url);
    const { text } = await call(tool, { query: 'latency_second{job="apy"}', time: at(30) });
    expect(text).toMatch(/^No results.*Did you mean "latency_seconds"\?.*Did you mean "api"\?/s);
    expect(await call(tool, { query: "rate(" })).toMatchObject({
      status: "failed",
      text: expect.stringMatching(/HTTP 4\d\d: .*pars/),
    });
  });

  test("discovery and doctor", async () => {
    const { call, box } = await client(type, url);
    const names = async (args) => (await call("service_discover", args)).data.rows.map(({ name }) => name);
    expect(await names({ list: "metrics" })).toEqual(["latency_seconds", "queue_depth", "requests_total"]);
    expect(await names({ list: "labels" })).toEqual(["__name__", "job", "pod"]);
    expect(await names({ list: "label_values", name: "job", match: "queue_depth" })).toEqual(["worker"]);
    expect(await names({ list: "alerts" })).toEqual([]);
    expect((await box.cli(["doctor"])).stdout).toMatch(/service real.*answers queries/);
  });
});

describe("OpenSearch", () => {
  let url: string;
  beforeAll(async () => {
    const line = (minute, level, message) => ({
      "@timestamp": at(minute),
      level,
      message,
      host: `web${minute % 2}`,
      ms: minute,
    });
    const server = await startOpenSearch({
      "logs-app": [
        ...Array.from({ length: 120 }, (_, minute) => line(minute, "info", `request ${minute} served`)),
        ...Array.from({ length: 30 }, () => line(75, "error", "database timeout")),
      ],
      "logs-odd": [{ "@timestamp": at(0), ms: "slow" }],
    });
    url = server.url;
    return server.stop;
  });
  const search = async (args) =>
    (await client("opensearch", url)).call("elasticsearch_query", { index: "logs-app", ...args });

  test("a search is cut at its size, and says how to go on", async () => {
    const { text } = await search({ query: { match: { level: "error" } }, size: 5 });
    expect(text).toContain("5 log lines of 30 matches");
    expect(text).toContain("use from=5");
    const page = await search({ sort: [{ ms: "asc" }], size: 2, search_after: [9], source: ["ms"] });
    expect(page.data.rows.map(({ ms }) => ms)).toEqual([10, 11]);
    expect(page.text).toContain('search_after=["11"]');
  });

  test("a query and a sort may be written as text", async () => {
    const { data } = await search({ query: "level:info AND ms:<50", sort: "ms:desc", size: 2, source: ["ms"] });
    expect(data.rows.map(({ ms }) => ms)).toEqual([49, 48]);
  });

  test("aggregations become tables and series", async () => {
    const byLevel = { terms: { field: "level.keyword", size: 1 }, aggs: { slowest: { max: { field: "ms" } } } };
    const table = await search({ size: 0, aggs: { byLevel, mean: { avg: { field: "ms" } } } });
    expect(table.data.rows).toEqual(
      expect.arrayContaining([{ byLevel: "info", doc_count: 120, slowest: 119 }, { mean: 62.6 }]),
    );
    expect(table.text).toContain("only its top buckets");
    const when = { date_histogram: { field: "@timestamp", fixed_interval: "1m" } };
    const series = await search({ size: 0, aggs: { host: { terms: { field: "host.keyword" }, aggs: { when } } } });
    expect(series.text).toMatch(new RegExp(`host="web1".*spike to 31 at ${at(75)}`));
  });

  test("a shard that fails makes the result partial", async () => {
    const result = await search({ index: "logs-*", size: 0, aggs: { mean: { avg: { field: "ms" } } } });
    expect(result).toMatchObject({ status: "ok", text: expect.stringContaining("Partial: 1 of 2 shards failed") });
  });

  test("wrong names get near ones, and a wrong clause the server's reason", async () => {
    expect((await search({ query: { match: { mesage: "x" } } })).text).toContain('Did you mean "message"?');
    expect(await search({ index: "logs-ap" })).toMatchObject({
      status: "failed",
      text: expect.stringContaining('Did you mean "logs-app"?'),
    });
    expect((await search({ index: "metrics-*" })).text).toContain("No index matches");
    expect((await search({ query: { mach: {} } })).text).toContain("unknown query [mach]");
  });

  test("discovery and doctor", async () => {
    const { call, box } = await client("opensearch", url);
    expect((await call("service_discover", { list: "indices" })).text).toContain("logs-odd");
    expect((await call("service_discover", { list: "fields", name: "logs-app" })).data.rows).toContainEqual({
      name: "ms",
      type: "long",
    });
    expect((await box.cli(["doctor"])).stdout).toMatch(/service real.*indices: \d/);
  });
});
