import { join } from "node:path";
import { busyboxArchive, IMAGE } from "./busybox.ts";
import { labName } from "./lab.ts";
import { type Component, run, scratch, startDaemon, writeFiles } from "./process.ts";

export interface Docker extends Component {
  /** Points a docker client at this engine. */
  env: Record<string, string>;
  image: string;
  /** Runs the client and gives its stdout. */
  docker(...args: string[]): Promise<string>;
}

/** A Docker engine with one image. Containers get an address on a bridge that only the lab can reach. */
export async function startDocker(): Promise<Docker> {
  const folder = scratch("docker");
  const env = { DOCKER_HOST: `unix://${folder}/sock`, DOCKER_CONFIG: join(folder, "cli"), DOCKER_BUILDKIT: "0" };
  const docker = (...args: string[]): Promise<string> => run(["docker", ...args], { env });
  const { bridge, subnet } = await addBridge();
  const config = {
    hosts: [env.DOCKER_HOST],
    "data-root": join(folder, "data"),
    "exec-root": join(folder, "exec"),
    "deprecated-key-path": join(folder, "key.json"),
    pidfile: join(folder, "pid"),
    "cgroup-parent": `/${labName()}`,
    "shutdown-timeout": 1,
    bridge,
    "fixed-cidr": `${subnet}.0/24`,
    iptables: false,
    "ip-masq": false,
  };
  writeFiles(folder, { "daemon.json": JSON.stringify(config) });
  const daemon = startDaemon(["dockerd", "--config-file", join(folder, "daemon.json")], { signal: "SIGTERM" });
  const [archive] = await Promise.all([busyboxArchive(), daemon.ready(() => docker("version"))]);
  await docker("load", "-i", archive);

  async function stop(): Promise<void> {
    const containers = (await docker("ps", "-q")).split("\n").filter(Boolean);
    // One started with --rm may be on its way out already.
    if (containers.length > 0) await docker("kill", ...containers).catch(() => {});
    await daemon.stop();
    await run(["ip", "link", "delete", bridge]);
  }
  return { env, image: IMAGE, docker, stop };
}

/** Each engine has a bridge of its own, so that several can run at once. */
async function addBridge(): Promise<{ bridge: string; subnet: string }> {
  for (let number = 0; ; number++) {
    const [bridge, subnet] = [`lab${number}`, `10.77.${number}`];
    try {
      await run(["ip", "link", "add", bridge, "up", "type", "bridge"]);
    } catch (error) {
      if (String(error).includes("File exists")) continue;
      throw error;
    }
    await run(["ip", "address", "add", `${subnet}.1/24`, "dev", bridge]);
    return { bridge, subnet };
  }
}
