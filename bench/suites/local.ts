import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { run } from "../../test/lab/components/process.ts";
import { medians, mediansOf, mustContain, timed } from "../harness/measure.ts";
import { DIST, opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";

const TIMER = new URL("../harness/command-timer.mjs", import.meta.url);
const COMMANDS = [
  { work: "A local command", command: "uname -s", wanted: "Linux" },
  { work: "A local pipeline", command: "seq 100 | grep 7 | wc -l", wanted: "19\n" },
];

async function timeIn(timer: ChildProcess, command: string, wanted: string): Promise<number> {
  timer.send(command);
  const [{ ms, text }] = await once(timer, "message");
  mustContain(text, wanted);
  return ms;
}

const suite: Suite = async (report) => {
  const ours = opsbelt();
  const { env, dir: cwd } = ours.home;
  const server = await ours.mcp();
  const bare = fork(TIMER, { env, cwd, execArgv: [] });
  const library = fork(TIMER, [join(DIST, "index.js")], { env, cwd, execArgv: [] });

  for (const { work, command, wanted } of COMMANDS) {
    const times = await mediansOf(
      {
        spawn: () => timeIn(bare, command, wanted),
        MCP: () => timed(async () => mustContain(await server.call("shell", { command }), wanted)),
        library: () => timeIn(library, command, wanted),
      },
      { rounds: 301, warmUp: 30 },
    );
    const peer = { name: "spawn of sh -c", value: times.spawn };
    for (const surface of ["MCP", "library"] as const) {
      report({ work: `${work}, ${surface}`, ours: times[surface], peer, target: { overBy: 2 } });
    }
  }
  for (const timer of [bare, library]) timer.disconnect();
  await server.close();

  const spawnOnly = 'require("child_process").spawn("sh", ["-c", "uname -s"], { stdio: "inherit" })';
  const times = await medians({
    node: async () => mustContain(await run([process.execPath, "-e", spawnOnly], { env, inheritEnv: false }), "Linux"),
    call: async () => mustContain(await ours.cli(["call", "shell", "command=uname -s"]), "Linux"),
    check: async () => mustContain(await ours.cli(["check"]), "Memory"),
  });
  report({
    work: "A local command, CLI",
    ours: times.call,
    peer: { name: "node that only spawns", value: times.node },
  });
  report({
    work: "opsbelt check",
    ours: times.check,
    note: "it samples the CPU for 150 ms, or 750 ms on a busy machine.",
  });
};

export default suite;
