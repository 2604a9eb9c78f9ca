import { Agent, get } from "node:http";
import { startPrometheus } from "../../test/lab/components/metrics.ts";
import { freePort, request, startDaemon } from "../../test/lab/components/process.ts";
import { medians, mustContain, peakRssMb } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";

const START = 1_767_225_600;

/** Prepared replies, so that only the client's work is timed. `endless` never stops sending. */
const REPLIES = `
  const value = (pod, n) => (pod === 1234 && n === 321 ? 5 : 0.2 + Math.random() / 10).toFixed(6);
  const result = Array.from({ length: 2000 }, (_, pod) => ({
    metric: { __name__: "latency_seconds", job: "api", pod: "api-" + pod },
    values: Array.from({ length: 500 }, (_, n) => [${START} + n * 15, value(pod, n)]),
  }));
  const reply = Buffer.from(JSON.stringify({ status: "success", data: { resultType: "matrix", result } }));
  require("node:http").createServer(({ url }, response) => {
    const pour = () => response.write(reply, (error) => error || pour());
    if (url.includes("endless")) pour();
    else response.end(url === "/" ? "" : reply);
  }).listen(process.argv[1], "127.0.0.1");`;

const suite: Suite = async (report) => {
  const prometheus = await startPrometheus([{ metric: 'up{job="api"}', samples: [[START, 1]] }]);
  const port = await freePort();
  const prepared = startDaemon([process.execPath, "-e", REPLIES, String(port)]);
  const preparedUrl = `http://127.0.0.1:${port}`;
  await prepared.ready(() => request(preparedUrl));
  const product = opsbelt({
    config: {
      services: { real: { type: "prometheus", url: prometheus.url }, large: { type: "prometheus", url: preparedUrl } },
    },
  });
  const runtime = await product.library();
  const ask = async (args: object): Promise<string> => (await runtime.call("prometheus_query", args)).text;

  const agent = new Agent({ keepAlive: true });
  const bare = (url: string): Promise<string> =>
    new Promise((resolve, reject) => {
      get(url, { agent }, async (response) => resolve(Buffer.concat(await response.toArray()).toString())).on(
        "error",
        reject,
      );
    });
  const small = await medians(
    {
      ours: async () => mustContain(await ask({ endpoint: "real", query: "up", time: START }), "job: api"),
      bare: async () => mustContain(await bare(`${prometheus.url}/api/v1/query?query=up&time=${START}`), '"job":"api"'),
    },
    { rounds: 201, warmUp: 20 },
  );
  report({
    work: "Prometheus query",
    ours: small.ours,
    peer: { name: "bare keep-alive request", value: small.bare },
    target: { overBy: 3 },
  });

  const range = { endpoint: "large", query: "latency_seconds", start: START, end: START + 499 * 15 };
  let text = "";
  const large = await medians(
    {
      async ours() {
        text = await ask(range);
        mustContain(mustContain(text.split("\n")[2] ?? "", 'pod="api-1234"'), "spike to 5 at 2026-01-01T01:20:15Z");
      },
      bare: async () => (await fetch(`${preparedUrl}/api/v1/query_range`)).json(),
    },
    { rounds: 7, warmUp: 1 },
  );
  const note = "a prepared 24 MB reply; the planted spike must come first, and redaction and storage are on";
  report({
    work: "2,000 series of 500 points",
    ours: large.ours,
    peer: { name: "fetch and parse", value: large.bare },
    target: { times: 0.5 },
    note,
  });
  report({ work: "Its text", unit: "characters", ours: text.length, target: { atMost: 10_000 } });

  const server = await product.mcp();
  mustContain(
    await server.call("prometheus_query", { endpoint: "large", query: "endless" }).catch(String),
    "larger than 64 MB",
  );
  report({
    work: "Peak memory, refusing an endless reply",
    unit: "MB",
    ours: peakRssMb(server.pid),
    target: { atMost: 256 },
  });

  agent.destroy();
  await Promise.all([server.close(), runtime.close(), prometheus.stop(), prepared.stop()]);
};

export default suite;
