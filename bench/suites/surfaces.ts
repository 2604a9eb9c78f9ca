import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startPrometheus } from "../../test/lab/components/metrics.ts";
import { startSshd } from "../../test/lab/components/sshd.ts";
import { applicationLine, linesOf, seeded } from "../../test/output/logs.ts";
import { medians, mustContain } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";
import { connectOverHttp, serve } from "../harness/serve.ts";

const START = 1_767_225_600;
const LAST_LINE = "FATAL the disk of db-7 is gone";
const [LINES, FILES, SERIES] = [2_000, 1_000, 20];

/** A tool, its arguments, and what a right answer contains. */
type Case = [tool: string, args: Record<string, unknown>, wanted: string];

/** One call of each kind of tool, on inputs of the usual size times `scale`. */
function casesAt(scale: number, home: string, prometheus: string): Case[] {
  const random = seeded(scale + 40);
  const output = `${linesOf(LINES * scale, () => applicationLine(random))}${LAST_LINE}\n`;
  const [log, tree] = [join(home, `app-${scale}.log`), join(home, `tree-${scale}`)];
  writeFileSync(log, output);
  mkdirSync(tree);
  for (let file = 0; file < FILES * scale; file++)
    writeFileSync(join(tree, `${file}.${file % 20 ? "ts" : "yaml"}`), "");
  const query = `load{scale="${scale}"}`;
  const range = { start: String(START), end: String(START + 99 * 60), step: "60" };
  return [
    ["shell", { command: `cat ${log}` }, LAST_LINE],
    ["ssh_execute", { host: "web1", command: `cat ${log}` }, LAST_LINE],
    ["git", { command: `grep --no-index -h . app-${scale}.log` }, LAST_LINE],
    ["analyze_output", { output }, LAST_LINE],
    ["read_file", { path: log, start: -20 }, LAST_LINE],
    ["search_files", { path: tree, pattern: "*.yaml" }, "0.yaml"],
    [
      "http_request",
      { url: `${prometheus}/api/v1/query_range?${new URLSearchParams({ query, ...range })}` },
      "success",
    ],
    ["prometheus_query", { query, ...range }, `${SERIES * scale} series`],
  ];
}

const suite: Suite = async (report) => {
  const scales = [1, 10];
  const samples = Array.from({ length: 100 }, (_, step): [number, number] => [START + step * 60, step % 7]);
  const seriesAt = (scale: number) =>
    Array.from({ length: SERIES * scale }, (_, pod) => ({ metric: `load{scale="${scale}",pod="${pod}"}`, samples }));
  const [sshd, prometheus] = [await startSshd(), await startPrometheus(scales.flatMap(seriesAt))];
  const ours = opsbelt({
    config: {
      ssh: { config_file: sshd.sshConfig },
      services: { metrics: { type: "prometheus", url: prometheus.url } },
    },
  });
  const [server, served, runtime] = [await ours.mcp(), await serve(ours.home), await ours.library()];
  const client = await connectOverHttp(served.url, true);

  for (const scale of scales) {
    for (const [tool, args, wanted] of casesAt(scale, ours.home.dir, prometheus.url)) {
      const checked = (call: () => Promise<string>) => async () => mustContain(await call(), wanted);
      const times = await medians(
        {
          library: checked(async () => (await runtime.call(tool, args)).text),
          MCP: checked(() => server.call(tool, args)),
          HTTP: checked(async () => JSON.stringify((await client.callTool({ name: tool, arguments: args })).content)),
          CLI: checked(() => ours.cli(["call", tool, "-"], JSON.stringify(args))),
        },
        { rounds: 9, warmUp: 3 },
      );
      for (const [surface, ms] of Object.entries(times)) report({ work: `${tool}, ${scale}x, ${surface}`, ours: ms });
    }
  }
  await Promise.all([client.close(), server.close(), runtime.close()]);
  await Promise.all([served.stop(), sshd.stop(), prometheus.stop()]);
};

export default suite;
