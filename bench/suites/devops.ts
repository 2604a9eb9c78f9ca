import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startGitRemote } from "../../test/lab/components/git.ts";
import { run } from "../../test/lab/components/process.ts";
import { scratchHome } from "../harness/home.ts";
import { connect } from "../harness/mcp.ts";
import { medians, mustContain, peakRssMb } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import { serverFilesystem } from "../harness/peers.ts";
import type { Suite } from "../harness/rows.ts";

const KUBECONFIG = JSON.stringify({
  "current-context": "lab",
  contexts: [{ name: "lab", context: { cluster: "lab", user: "lab" } }],
  clusters: [{ name: "lab", cluster: { server: "https://lab.invalid" } }],
});

/** 100,000 files in 2,000 folders. One in twenty is YAML. */
function makeTree(): string {
  const { dir } = scratchHome();
  for (let folder = 0; folder < 2_000; folder++) {
    const path = join(dir, `service-${folder % 40}`, `module-${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < 50; file++) {
      writeFileSync(join(path, `file-${file}.${(folder * 50 + file) % 20 === 0 ? "yaml" : "ts"}`), "");
    }
  }
  return dir;
}

const searching: Suite = async (report) => {
  const query = { path: makeTree(), pattern: "**/*.yaml" };
  const [ours, peer] = [await opsbelt().mcp(), await connect(serverFilesystem(query.path))];
  const times = await medians(
    {
      ours: async () => mustContain(await ours.call("search_files", query), "of 5,000 lines"),
      peer: async () => mustContain(await peer.call("search_files", query), "module-1999/file-30.yaml"),
    },
    { rounds: 5, warmUp: 1 },
  );
  const [work, name] = ["search_files in 100,000 files", "server-filesystem"];
  report({ work, ours: times.ours, peer: { name, value: times.peer }, target: { times: 20 } });
  const memory = { ours: peakRssMb(ours.pid), peer: { name, value: peakRssMb(peer.pid) } };
  report({ work: `${work}, peak memory`, unit: "MB", ...memory, target: { atMost: 150 } });
  await Promise.all([ours.close(), peer.close()]);
};

const overhead: Suite = async (report) => {
  const repository = await startGitRemote();
  const kubeconfig = join(scratchHome({ kubeconfig: KUBECONFIG }).dir, "kubeconfig");
  const ours = opsbelt({ env: { ...repository.env, KUBECONFIG: kubeconfig } });
  const server = await ours.mcp();
  const cwd = repository.clone;
  for (const [program, command, wanted] of [
    ["git", "log --oneline -1", "Start"],
    ["kubectl", "version --client", "Client Version"],
  ] as const) {
    const argv = [program, ...command.split(" ")];
    const times = await medians(
      {
        bare: async () => mustContain(await run(argv, { env: ours.home.env, cwd, inheritEnv: false }), wanted),
        ours: async () => mustContain(await server.call(program, { command, cwd }), wanted),
      },
      { rounds: 151, warmUp: 20 },
    );
    const peer = { name: "the bare program", value: times.bare };
    report({ work: `${argv.join(" ")}, MCP`, ours: times.ours, peer, target: { overBy: 3 } });
  }
  await Promise.all([server.close(), repository.stop()]);
};

const suite: Suite = async (report) => {
  await overhead(report);
  await searching(report);
};

export default suite;
