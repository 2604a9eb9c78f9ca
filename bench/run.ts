import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundle } from "../scripts/bundle.ts";
import { suggestion } from "../src/core/text.ts";
import { enterLab } from "../test/lab/components/lab.ts";
import { DIST } from "./harness/ours.ts";
import { installPeers } from "./harness/peers.ts";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const suites = readdirSync(here("suites")).flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`No suite "${unknown}".${suggestion(unknown, suites)} Suites: ${suites.join(", ")}.`);
  process.exit(2);
}

await enterLab(installPeers);
mkdirSync(DIST, { recursive: true });
writeFileSync(join(DIST, "../package.json"), '{"type":"module"}');
await bundle(DIST);
console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}`);

// A process for each suite: `spawn` slows as its parent grows, so one suite's memory would skew the next one's times.
for (const name of asked.length > 0 ? asked : suites) {
  console.log(`\n## ${name}\n`);
  const args = [...process.execArgv, here("harness/run-suite.ts"), here(`suites/${name}.ts`)];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
