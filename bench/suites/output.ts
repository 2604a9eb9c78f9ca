import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../test/lab/components/process.ts";
import { accessLine, applicationLine, linesOf, seeded, wordFor } from "../../test/output/logs.ts";
import { countTokens, medians, mustContain, peakRssMb } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";

const LAST_LINE = "FATAL the disk of db-7 is gone";
const PIPELINE = "sed -E 's/[0-9]+/N/g' \"$0\" | sort | uniq -c | sort -rn";
const FLOODS: Record<string, string> = {
  "1 GB": "yes '2026-03-01T10:00:00Z INFO request 4711 served in 12 ms by worker 3' | head -c 1000000000",
  "one line of 200 MB": "head -c 200000000 /dev/zero | tr '\\0' x",
  "3 million distinct lines": "cat distinct.log",
};

function writeLog(file: string, bytes: number, line: (random: () => number) => string): string {
  const random = seeded(1);
  for (let written = 0; written < bytes;) {
    const lines = linesOf(2_000, () => line(random));
    appendFileSync(file, lines);
    written += lines.length;
  }
  appendFileSync(file, `${LAST_LINE}\n`);
  return file;
}

const suite: Suite = async (report) => {
  const ours = opsbelt();
  const server = await ours.mcp();

  const log = writeLog(join(ours.home.dir, "app.log"), 110e6, applicationLine);
  const pipeline = async (locale: string): Promise<string> =>
    mustContain(await run(["sh", "-c", PIPELINE, log], { env: { LC_ALL: locale } }), "FATAL");
  const times = await medians(
    {
      ours: async () => mustContain(await server.call("shell", { command: `cat ${log}` }), LAST_LINE),
      "C.UTF-8": () => pipeline("C.UTF-8"),
      C: () => pipeline("C"),
    },
    { rounds: 3, warmUp: 1 },
  );
  rmSync(log);
  // sed and sort are about twice as fast when they need not decode UTF-8.
  for (const locale of ["C.UTF-8", "C"] as const) {
    const peer = { name: `sed | sort | uniq -c, LC_ALL=${locale}`, value: times[locale] };
    report({ work: "A 110 MB log: digest, redact, store", ours: times.ours, peer, target: { times: 3 } });
  }

  const access = writeLog(join(ours.home.dir, "access.log"), 4e6, accessLine);
  const digest = mustContain(await server.call("shell", { command: `cat ${access}` }), LAST_LINE);
  report({ work: "A 4 MB access log", unit: "tokens", ours: countTokens(digest), target: { atMost: 3_000 } });
  await server.close();

  let job = 0;
  writeLog(join(ours.home.dir, "distinct.log"), 110e6, () => `job ${wordFor(job++)} of queue ${wordFor(job)} done`);
  for (const [name, flood] of Object.entries(FLOODS)) {
    const fresh = await ours.mcp();
    mustContain(await fresh.call("shell", { command: `${flood}; exit 7`, cwd: ours.home.dir }), "[exit_code=7]");
    report({ work: `A command that prints ${name}`, unit: "MB", ours: peakRssMb(fresh.pid), target: { atMost: 150 } });
    await fresh.close();
  }
};

export default suite;
