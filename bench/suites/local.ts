import { run } from "../../test/lab/components/process.ts";
import { medians, mustContain } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";

const COMMANDS = [
  { work: "A local command", command: "uname -s", wanted: "Linux" },
  { work: "A local pipeline", command: "seq 100 | grep 7 | wc -l", wanted: "19" },
];

const suite: Suite = async (report) => {
  const ours = opsbelt();
  const [server, runtime] = [await ours.mcp(), await ours.library()];
  const bare = (argv: string[]): Promise<string> => run(argv, { env: ours.home.env, inheritEnv: false });

  for (const { work, command, wanted } of COMMANDS) {
    const times = await medians(
      {
        spawn: async () => mustContain(await bare(["sh", "-c", command]), wanted),
        MCP: async () => mustContain(await server.call("shell", { command }), wanted),
        library: async () => mustContain((await runtime.call("shell", { command })).text, wanted),
      },
      { rounds: 301, warmUp: 30 },
    );
    const peer = { name: "spawn of sh -c", value: times.spawn };
    for (const surface of ["MCP", "library"] as const) {
      report({ work: `${work}, ${surface}`, ours: times[surface], peer, target: { overBy: 2 } });
    }
  }
  await Promise.all([server.close(), runtime.close()]);

  const spawnOnly = 'require("child_process").spawn("sh", ["-c", "uname -s"], { stdio: "inherit" })';
  const times = await medians({
    node: async () => mustContain(await bare([process.execPath, "-e", spawnOnly]), "Linux"),
    call: async () => mustContain(await ours.cli(["call", "shell", "command=uname -s"]), "Linux"),
    check: async () => mustContain(await ours.cli(["check"]), "Memory"),
  });
  report({
    work: "A local command, CLI",
    ours: times.call,
    peer: { name: "node that only spawns", value: times.node },
  });
  report({ work: "opsbelt check", ours: times.check });
};

export default suite;
