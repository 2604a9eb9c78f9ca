import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../../../src/core/errors.ts";
import { condaPath, installPrograms } from "./install.ts";

const RUN_FOLDER = /^opsbelt-lab-(\d+)$/;
const SET_UP = 'ip link set lo up && mount -t tmpfs -o mode=755 lab /run && mkdir /run/sshd /run/lab && exec "$@"';

/**
 * Installs what is missing, then starts this script again in private network, mount and process namespaces.
 * It returns only in there. `prepare` runs first, while the network is still at hand.
 */
export async function enterLab(prepare?: (tmpdir: string) => void | Promise<void>): Promise<void> {
  if (process.env.OPSBELT_LAB) return;
  const folder = `/tmp/opsbelt-lab-${process.pid}`;
  try {
    if (process.platform !== "linux" || process.getuid?.() !== 0) {
      throw new Error("The lab makes namespaces and starts real servers, so it needs root on Linux.");
    }
    // Servers that run as other users must be able to read what is installed and written here.
    process.umask(0o022);
    installPrograms();
    sweep();
    mkdirSync(folder);
    chmodSync(folder, 0o1777);
    await prepare?.(folder);
    process.exitCode = await runInside(folder);
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = 1;
  }
  if (existsSync(folder)) remove(folder);
  process.exit();
}

/** This run's name. It throws outside the lab, where a server would land on the real network. */
export function labName(): string {
  const name = process.env.OPSBELT_LAB;
  if (!name) throw new Error("Lab components start only inside the lab: use `npm run test:lab`, or call enterLab().");
  return name;
}

async function runInside(folder: string): Promise<number> {
  // The kernel kills `unshare` when this process dies, and everything in the namespace when `unshare` does.
  const namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];
  const script = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const args = ["--pdeathsig", "KILL", ...namespaces, "tini", "--", "sh", "-c", SET_UP, "lab", ...script];
  const child = spawn("setpriv", args, { stdio: "inherit", env: labEnv(folder) });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGKILL"));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

function labEnv(folder: string): NodeJS.ProcessEnv {
  // Links, because a conda environment's bin folder also holds its own python, openssl and the like.
  const programs = { kubectl: "k8s", helm: "helm", terraform: "terraform", tofu: "tofu", aws: "aws" } as const;
  const bin = join(folder, "bin");
  mkdirSync(bin);
  const targets = Object.entries(programs).map(([program, name]) => condaPath(name, "bin", program));
  spawnSync("ln", ["-s", ...targets, "/usr/bin/docker", bin]);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(\w+_proxy|SSH_AUTH_SOCK|DOCKER_\w+)$/i.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    OPSBELT_LAB: basename(folder),
    TMPDIR: folder,
    PATH: `${bin}:${process.env.PATH}:/usr/sbin:/sbin`,
    AWS_EC2_METADATA_DISABLED: "true",
    CHECKPOINT_DISABLE: "1",
  };
}

/** A run that was killed leaves only its temporary folder and empty cgroups. The next run removes them. */
function sweep(): void {
  for (const name of readdirSync("/tmp")) {
    const pid = RUN_FOLDER.exec(name)?.[1];
    if (pid && (Number(pid) === process.pid || !existsSync(`/proc/${pid}`))) remove(join("/tmp", name));
  }
}

function remove(folder: string): void {
  const name = basename(folder);
  spawnSync("sh", ["-c", 'find /sys/fs/cgroup/"$0" /sys/fs/cgroup/*/"$0" -depth -type d -delete', name]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
