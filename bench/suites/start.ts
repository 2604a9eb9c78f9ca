import { startKubernetes } from "../../test/lab/components/kubernetes.ts";
import { startSshd } from "../../test/lab/components/sshd.ts";
import { connect, type Launch } from "../harness/mcp.ts";
import { countTokens, mediansOf } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import { mcpServerKubernetes, mcpSshManager, serverFilesystem, sshMcp } from "../harness/peers.ts";
import type { Suite } from "../harness/rows.ts";

/** From starting the process to holding its tool list. */
async function listTools(launch: Launch): Promise<{ ms: number; tools: object[] }> {
  const start = performance.now();
  const server = await connect(launch);
  const { tools } = await server.client.listTools();
  const ms = performance.now() - start;
  await server.close();
  if (tools.length === 0) throw new Error(`${launch.args[0]} listed no tools.`);
  return { ms, tools };
}

const suite: Suite = async (report) => {
  const sshd = await startSshd();
  const hosts = [{ name: "web1", port: sshd.port }];
  // Only its configuration is needed, and a running cluster would take time from the contestants.
  const cluster = await startKubernetes({ node: false });
  await cluster.stop();

  const ours = opsbelt({ config: { ssh: { config_file: sshd.sshConfig } }, env: cluster.env });
  const peers: Record<string, Launch> = {
    "ssh-mcp": sshMcp(hosts),
    "mcp-ssh-manager": mcpSshManager(hosts),
    "server-filesystem": serverFilesystem(ours.home.dir),
    "mcp-server-kubernetes": mcpServerKubernetes(cluster.kubeconfig),
  };
  const lists: Record<string, object[]> = {};
  const contestants = Object.entries({ ours: ours.launch, ...peers }).map(([name, launch]) => [
    name,
    async (): Promise<number> => {
      const { ms, tools } = await listTools(launch);
      lists[name] = tools;
      return ms;
    },
  ]);
  const times = await mediansOf<string>(Object.fromEntries(contestants), { rounds: 9, warmUp: 1 });
  for (const name of Object.keys(peers)) {
    const peer = { name, value: Number(times[name]) };
    const target = name === "ssh-mcp" ? { times: 2 } : undefined;
    report({ work: "Start to tools/list", ours: Number(times.ours), peer, target });
  }

  const theirs = ["ssh-mcp", "mcp-server-kubernetes", "server-filesystem"].flatMap((name) => lists[name] ?? []);
  report({
    work: "The default tool list",
    unit: "tokens",
    ours: countTokens(JSON.stringify(lists.ours)),
    peer: { name: "three servers", value: countTokens(JSON.stringify(theirs)) },
    target: { atMost: 3000 },
    note: `${lists.ours?.length} tools, against ${theirs.length} from ssh-mcp, mcp-server-kubernetes and server-filesystem.`,
  });
  await sshd.stop();
};

export default suite;
