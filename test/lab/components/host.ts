import { copyFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Account, homeFolder, writeAccounts } from "./accounts.ts";
import { type Docker, startDocker } from "./docker.ts";
import { type Component, type Files, run, scratch, waitFor, writeFiles } from "./process.ts";
import { sshdConfig, sshKeys, writeSshConfig } from "./ssh-config.ts";

export interface HostOptions {
  /** Its host name, and the alias that logs in as root. Default: `web1`. Each of `users` is also an alias. */
  name?: string;
  users?: Record<string, Account>;
  /** By absolute path, anywhere but under `/usr` and the tmpfs mounts. */
  files?: Files;
  /** Small file systems, as mount point and size: `{ "/data": "1m" }`. `/var/log/nginx` is one of 8 MB. */
  tmpfs?: Record<string, string>;
  /** Lines for sshd_config. */
  sshd?: string[];
  /** An engine to share with other hosts. Without it, the host starts and stops its own. */
  docker?: Docker;
}

export interface Host extends Component {
  name: string;
  /** Its address. sshd listens on `port`, and nginx, once started, on 80. */
  hostname: string;
  port: number;
  /** For `ssh -F` and `ssh.config_file`. */
  sshConfig: string;
  /** Runs a script in bash as root, without SSH, and gives its stdout. A non-zero exit throws. */
  exec(script: string, input?: string): Promise<string>;
}

const BUILD_ROOTFS = `
  mkdir -p usr var/lib/nginx var/log/nginx etc/systemd/system etc/pam.d && mkdir -m 1777 tmp var/tmp
  for name in bin sbin lib lib64; do ln -s "usr/$name" "$name"; done
  ln -s ../run var/run
  cp -a /etc/os-release /etc/alternatives etc/
  cd /lib/systemd/system
  cp nginx.service systemd-journald.service systemd-journald.socket systemd-journald-dev-log.socket "$OLDPWD/etc/systemd/system/"`;

const USUAL_FILES: Files = {
  "/etc/systemd/system/sysinit.target": "[Unit]\n",
  "/etc/systemd/system/lab.target": "[Unit]\nWants=systemd-journald.service sshd.service\n",
  "/etc/systemd/system/sshd.service": `[Unit]
Description=OpenSSH server
After=systemd-journald.service
[Service]
RuntimeDirectory=sshd
KillMode=process
ExecStart=/usr/sbin/sshd -D -f /etc/ssh/sshd_config
`,
  "/etc/nginx/nginx.conf": `pid /run/nginx.pid;
error_log stderr;
events {}
http {
  access_log /var/log/nginx/access.log;
  server {
    listen 80;
    location / { return 200 "ok\\n"; }
  }
}
`,
  "/etc/pam.d/other": "auth required pam_unix.so\naccount required pam_unix.so\nsession required pam_permit.so\n",
};

/** A disposable machine with systemd, journald, sshd and nginx. It has its own `/etc` and `/var`, and borrows `/usr`. */
export async function startHost(options: HostOptions = {}): Promise<Host> {
  const { name = "web1", users = {} } = options;
  const [engine, rootfs] = await Promise.all([options.docker ?? startDocker(), buildRootfs(options)]);
  const id = basename(rootfs);
  const image = `lab.invalid/${id.toLowerCase()}:1`;
  await run(["sh", "-c", 'tar -c . | docker import - "$0"', image], { env: engine.env, cwd: rootfs });

  const mounts = Object.entries({ "/run": "64m", "/var/log/nginx": "8m", ...options.tmpfs });
  await engine.docker(
    ...["run", "-d", "--name", id, "--hostname", name, "--pull", "never", "--cgroupns", "private"],
    ...["--cap-add", "SYS_ADMIN", "--cap-add", "SYS_PTRACE", "-v", "/usr:/usr:ro"],
    ...mounts.flatMap(([path, size]) => ["--tmpfs", `${path}:exec,size=${size}`]),
    // The unit path keeps the real machine's units from loading.
    ...["-e", "container=docker", "-e", "SYSTEMD_UNIT_PATH=/etc/systemd/system:/run/systemd/transient", image],
    ...["sh", "-c", "mount -t cgroup2 none /sys/fs/cgroup && exec /lib/systemd/systemd --unit=lab.target"],
  );
  const hostname = (await engine.docker("inspect", "-f", "{{.NetworkSettings.IPAddress}}", id)).trim();
  const address = { hostname, port: 22 };
  const aliases = Object.keys(users).filter((user) => user !== "root");
  const sshConfig = writeSshConfig({
    [name]: address,
    ...Object.fromEntries(aliases.map((user) => [user, { ...address, user }])),
  });
  const exec = (script: string, input?: string): Promise<string> =>
    run(["docker", "exec", "-i", id, "bash", "-c", script], { env: engine.env, input });
  await waitFor(`sshd on ${name}`, () => exec("ss -Htln sport 22 | grep -q ."));

  async function stop(): Promise<void> {
    await (options.docker ? engine.docker("rm", "-f", id) : engine.stop());
  }
  return { name, ...address, sshConfig, exec, stop };
}

async function buildRootfs({ users = {}, files = {}, sshd = [] }: HostOptions): Promise<string> {
  const rootfs = scratch("host");
  const { hostKeyFile, identityFile } = sshKeys();
  await run(["sh", "-ec", BUILD_ROOTFS], { cwd: rootfs });
  writeAccounts(rootfs, users, homeFolder);
  writeFiles(rootfs, {
    ...USUAL_FILES,
    "/etc/ssh/authorized_keys": readFileSync(`${identityFile}.pub`),
    "/etc/ssh/sshd_config": sshdConfig("0.0.0.0:22", "/etc/ssh/ssh_host_ed25519_key", "/etc/ssh/authorized_keys", sshd),
    ...files,
  });
  copyFileSync(hostKeyFile, join(rootfs, "etc/ssh/ssh_host_ed25519_key"));
  return rootfs;
}
