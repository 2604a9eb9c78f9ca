import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../test/lab/components/process.ts";
import { accessLine, applicationLine, linesOf, seeded } from "../../test/output/logs.ts";
import { countTokens, medians, mustContain, peakRssMb } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";

const LAST_LINE = "FATAL the disk of db-7 is gone";
const PIPELINE = "sed -E 's/[0-9]+/N/g' \"$0\" | sort | uniq -c | sort -rn";
const FLOODS: Record<string, string> = {
  "1 GB": "yes '2026-03-01T10:00:00Z INFO request 4711 served in 12 ms by worker 3' | head -c 1000000000",
  "one line of 200 MB": "head -c 200000000 /dev/zero | tr '\\0' x",
  "3 million distinct lines": "seq 3000000 | tr 0-9 g-p | sed 's/.*/job & of queue q& is done/'",
};

function writeLog(file: string, bytes: number, line: (random: () => number) => string): string {
  const random = seeded(1);
  for (let written = 0; written < bytes; ) {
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
  const times = await medians(
    {
      ours: async () => mustContain(await server.call("shell", { command: `cat ${log}` }), LAST_LINE),
      peer: async () => mustContain(await run(["sh", "-c", PIPELINE, log], { env: { LC_ALL: "C" } }), "FATAL"),
    },
    { rounds: 3, warmUp: 1 },
  );
  rmSync(log);
  report({
    work: "Digest of a 110 MB log",
    ours: times.ours,
    peer: { name: "sed | sort | uniq -c", value: times.peer },
    target: { times: 3 },
    note: "A generated application log. Ours also redacts and stores it; the pipeline runs with LC_ALL=C.",
  });

  const access = writeLog(join(ours.home.dir, "access.log"), 4e6, accessLine);
  const digest = mustContain(await server.call("shell", { command: `cat ${access}` }), LAST_LINE);
  report({ work: "A 4 MB access log", unit: "tokens", ours: countTokens(digest), target: { atMost: 3_000 } });
  await server.close();

  for (const [name, flood] of Object.entries(FLOODS)) {
    const fresh = await ours.mcp();
    mustContain(await fresh.call("shell", { command: `${flood}; exit 7` }), "[exit_code=7]");
    report({ work: `A command that prints ${name}`, unit: "MB", ours: peakRssMb(fresh.pid), target: { atMost: 150 } });
    await fresh.close();
  }
};

export default suite;
