import { join } from "node:path";
import { type Account, homeFolder, writeAccounts } from "./accounts.ts";
import { type Component, type Daemon, type Files, freePort, run, scratch, startDaemon, writeFiles } from "./process.ts";
import { type SshKeys, sshdConfig, sshKeys, writeSshConfig } from "./ssh-config.ts";

export interface SshdOptions {
  /** Aliases that log in as root. Default: `web1`. Each of `users` is also an alias, which logs in as that user. */
  aliases?: string[];
  users?: Record<string, Account>;
  /** Files that logins see in `/etc`, over the machine's own. */
  etc?: Files;
  /** Lines for sshd_config: `MaxSessions 2`. */
  config?: string[];
}

export interface Sshd extends Component, SshKeys {
  port: number;
  /** For `ssh -F` and `ssh.config_file`. */
  sshConfig: string;
  /** A user's home folder, at the same path for the test and for a login. */
  home(user?: string): string;
  log(): string;
  /** Kills the server and its connections, but not the commands that they started. `start` undoes it. */
  stop(): Promise<void>;
  start(): Promise<void>;
  restart(): Promise<void>;
}

/** A real sshd. Logins land on this machine, with accounts and empty home folders of the server's own. */
export async function startSshd({
  aliases = ["web1"],
  users = {},
  etc = {},
  config = [],
}: SshdOptions = {}): Promise<Sshd> {
  const folder = scratch("sshd");
  const keys = sshKeys();
  const port = await freePort();
  const home = (user = "root"): string => join(folder, homeFolder(user));
  writeAccounts(folder, users, home);
  writeFiles(join(folder, "etc"), etc);
  writeFiles(folder, { conf: sshdConfig(`127.0.0.1:${port}`, keys.hostKeyFile, `${keys.identityFile}.pub`, config) });

  let daemon: Daemon;
  async function start(): Promise<void> {
    const script = 'mount -t overlay -o "lowerdir=$0/etc:/etc" lab /etc && exec /usr/sbin/sshd -D -e -f "$0/conf"';
    daemon = startDaemon(["unshare", "--mount", "sh", "-c", script, folder]);
    await daemon.ready(() => daemon.log().includes("Server listening"));
  }
  async function stop(): Promise<void> {
    const connections = await sshdDescendants(daemon.pid);
    await daemon.stop();
    // One that has ended meanwhile is no failure.
    if (connections.length > 0) await run(["kill", "-KILL", ...connections]).catch(() => {});
  }
  await start();

  const sshConfig = writeSshConfig({
    ...Object.fromEntries(aliases.map((alias) => [alias, { port }])),
    ...Object.fromEntries(
      Object.keys(users)
        .filter((user) => user !== "root")
        .map((user) => [user, { port, user }]),
    ),
  });
  return { ...keys, port, sshConfig, home, log: () => daemon.log(), start, stop, restart: () => stop().then(start) };
}

async function sshdDescendants(pid: number): Promise<string[]> {
  const rows = (await run(["ps", "-eo", "pid=,ppid=,comm="])).split("\n").map((line) => line.trim().split(/\s+/));
  const below = (parent: string): string[] =>
    rows.flatMap(([id = "", ppid, name]) => (ppid === parent && name?.startsWith("sshd") ? [id, ...below(id)] : []));
  return below(String(pid));
}
