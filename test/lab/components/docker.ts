import { join } from "node:path";
import { labName } from "./lab.ts";
import { type Component, run, scratch, startDaemon, writeFiles } from "./process.ts";

/** BusyBox, whose default command sleeps. The reserved domain keeps a pull from ever succeeding. */
export const IMAGE = "lab.invalid/busybox:1";

export interface Docker extends Component {
  /** Points a docker client at this engine. */
  env: Record<string, string>;
  image: string;
  /** Runs the client and gives its stdout. */
  docker(...args: string[]): Promise<string>;
}

const BUILD_ROOTFS = `
  mkdir -p bin etc && mkdir -m 1777 tmp
  cp /bin/busybox bin/ && cp --parents -L $(ldd /bin/busybox | grep -o '/[^ ]*') .
  for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "bin/$applet"; done
  echo root:x:0:0::/:/bin/sh >etc/passwd`;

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
  const rootfs = scratch("rootfs");
  await Promise.all([run(["sh", "-ec", BUILD_ROOTFS], { cwd: rootfs }), daemon.ready(() => docker("version"))]);
  await importImage(env, rootfs, IMAGE, ["ENV PATH=/bin", 'CMD ["sleep","2147483647"]']);

  async function stop(): Promise<void> {
    const containers = (await docker("ps", "-q")).split("\n").filter(Boolean);
    // One started with --rm may be on its way out already.
    if (containers.length > 0) await docker("kill", ...containers).catch(() => {});
    await daemon.stop();
    await run(["ip", "link", "delete", bridge]);
  }
  return { env, image: IMAGE, docker, stop };
}

export async function importImage(env: Docker["env"], rootfs: string, tag: string, changes: string[]): Promise<void> {
  const flags = changes.flatMap((change) => ["-c", change]);
  await run(["sh", "-c", 'tar -c . | docker import "$@"', "lab", ...flags, "-", tag], { env, cwd: rootfs });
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
