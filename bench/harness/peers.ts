import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installOnce } from "../../test/lab/components/install.ts";
import { sshKeys } from "../../test/lab/components/ssh-config.ts";
import { scratchHome } from "./home.ts";
import type { Launch } from "./mcp.ts";

const PEERS = fileURLToPath(new URL("../peers", import.meta.url));
const installed = (path: string): string => join(PEERS, "node_modules", path);

/** A lab server that the peer logs in to with the lab's key. */
export interface PeerHost {
  /** Lower-case letters and digits. */
  name: string;
  port: number;
  hostname?: string;
  user?: string;
}

export function installPeers(): void {
  const { dependencies } = JSON.parse(readFileSync(join(PEERS, "package.json"), "utf8"));
  const specs = Object.entries(dependencies).map(([name, version]) => `${name}@${version}`);
  installOnce(installed(""), specs, [
    "npm",
    "install",
    "--prefix",
    PEERS,
    "--no-package-lock",
    "--no-audit",
    "--no-fund",
  ]);
}

/** Its tool is `run-command`, with `command` and `profile`. */
export function sshMcp(hosts: PeerHost[]): Launch {
  const profiles = hosts.map(
    ({ name, port, hostname = "127.0.0.1", user = "root" }) => `[[profiles]]
name = "${name}"
host = "${hostname}"
port = ${port}
user = "${user}"
auth = "key"
keyRef = "${sshKeys().identityFile}"
role = "admin"
group = "dev"
approvalPolicy = "auto"
`,
  );
  const file = ".config/ssh-mcp/config.toml";
  const home = scratchHome({ [file]: `[defaults]\ndefaultProfile = "${hosts[0]?.name}"\n${profiles.join("")}` });
  chmodSync(join(home.dir, file), 0o600);
  chmodSync(join(home.dir, file, ".."), 0o700);
  home.env.XDG_CONFIG_HOME = join(home.dir, ".config");
  return { args: [installed("ssh-mcp/build/index.js")], home };
}

/** Its tool is `ssh_execute`, with `server` and `command`. */
export function mcpSshManager(hosts: PeerHost[]): Launch {
  const lines = hosts.flatMap(({ name, port, hostname = "127.0.0.1", user = "root" }) =>
    Object.entries({ HOST: hostname, PORT: port, USER: user, KEYPATH: sshKeys().identityFile }).map(
      ([key, value]) => `SSH_SERVER_${name.toUpperCase()}_${key}=${value}\n`,
    ),
  );
  const home = scratchHome({ "servers.env": lines.join("") });
  home.env.SSH_ENV_PATH = join(home.dir, "servers.env");
  return { args: [installed("mcp-ssh-manager/src/index.js")], home };
}

export function mcpServerKubernetes(kubeconfig: string): Launch {
  const home = scratchHome({}, { KUBECONFIG: kubeconfig, ENABLE_TELEMETRY: "false" });
  return { args: [installed("mcp-server-kubernetes/dist/index.js")], home };
}

/** It may read and write under `folder`. */
export function serverFilesystem(folder: string): Launch {
  return { args: [installed("@modelcontextprotocol/server-filesystem/dist/index.js"), folder], home: scratchHome() };
}
