import { expect, test } from "vitest";
import { seriesOf, viewSeries } from "../../src/tools/services/views/series.ts";
import { T0 } from "./stand-ins/common.ts";
import { standIn } from "./stand-ins/index.ts";
import { envelope } from "./stand-ins/metrics.ts";

const noise = (pod, n) => Math.abs(Math.sin(pod * 12.9898 + n * 78.233) * 43_758.5453) % 1;
const points = (value) =>
  Array.from({ length: 200 }, (_, n) => [T0 + n * 60_000, value(n)]).filter(([, each]) => each !== undefined);
const FLEETS = {
  noisy: (pod, n) => 100 + 10 * noise(pod, n),
  "of all sizes": (pod, n) => (pod === 77 ? 100 : 10 ** (pod % 5)) * (1 + 0.1 * noise(pod, n)),
  "with tiny blips": (pod, n) => (n === pod ? 100.5 : 100),
  cycling: (pod, n) => 100 + 20 * Math.sin(n / 10 + pod),
};
const EVENTS = {
  "spike to 500 at 2026-01-01T02:00:00Z": (n, usual) => (n === 120 ? 500 : usual),
  "dip to 0 at 2026-01-01T02:00:00Z": (n, usual) => (n === 120 ? 0 : usual),
  "rose from": (n, usual) => (n >= 120 ? usual + 300 : usual),
  "no data after 2026-01-01T01:59:00Z": (n, usual) => (n >= 120 ? undefined : usual),
};

for (const [fleet, usual] of Object.entries(FLEETS)) {
  test.each(Object.entries(EVENTS))(`among 200 series ${fleet}, the first is the one with: %s`, (words, changed) => {
    const all = Array.from({ length: 200 }, (_, pod) =>
      seriesOf(
        { job: "api", pod: `${pod}` },
        points((n) => (pod === 77 ? changed(n, usual(pod, n)) : usual(pod, n))),
      ),
    );
    const [, shared, first] = viewSeries("200 series", all, 5_000).text.split("\n");
    expect(shared).toBe('In all: {job="api"}');
    expect(first).toMatch(/^\{pod="77"\} /);
    expect(first).toContain(words);
  });
}

test("noise and a steady climb are not called events", () => {
  const all = [points((n) => noise(1, n)), points((n) => n)].map((each) => seriesOf({}, each));
  expect(viewSeries("", all, 5_000).text).not.toMatch(/spike|dip|rose|fell/);
});

test("data has one shape for charts, and values that are not numbers are counted", async () => {
  const metrics = await standIn("prometheus");
  const reply = envelope("matrix", [
    {
      metric: { job: "a" },
      values: [
        [1.5, "1234567.8"],
        [2, "NaN"],
        [3, "+Inf"],
        [4, "2"],
      ],
    },
  ]);
  metrics.interfere(() => reply);
  const { text, data } = await metrics.call("prometheus_query", { query: "x", start: "1h" });
  expect(data).toEqual({
    reply,
    series: [
      {
        labels: { job: "a" },
        points: [
          [1_500, 1_234_567.8],
          [2_000, null],
          [3_000, null],
          [4_000, 2],
        ],
      },
    ],
  });
  expect(text).toMatch(/max 1234568 last 2 .*2 points null, NaN or Inf/);
});

test("a large reply fits, and every series can be found in the stored output", async () => {
  const metrics = await standIn("prometheus");
  const result = Array.from({ length: 300 }, (_, pod) => ({
    metric: { pod: `p${pod}` },
    values: points((n) => `${noise(pod, n)}`).map(([time, value]) => [time / 1000, value]),
  }));
  metrics.interfere(() => envelope("matrix", result));
  const { text, data, output_id: id } = await metrics.call("prometheus_query", { query: "x", start: "1h" });
  expect(text).toMatch(/^300 series.*… and 2\d\d more/s);
  expect(data.truncated).toBe(true);
  expect((await metrics.call("read_output", { id, grep: 'pod="p299"' })).text).toContain("mean 0.");
});

test("an instant's values are exact and largest first, whatever their labels are called", async () => {
  const metrics = await standIn("prometheus");
  const sample = (name, value) => ({ metric: { name, value: "label" }, value: [1, value] });
  metrics.interfere(() => envelope("vector", [sample("db-password", "0.123456789"), sample("api-token", "12")]));
  expect((await metrics.call("prometheus_query", { query: "x" })).text).toMatch(
    /api-token .* 12\ndb-password .* 0.123456789\n/,
  );
});
