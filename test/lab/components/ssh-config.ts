import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./process.ts";

export interface SshKeys {
  /** The private key that every lab server accepts. Its public half is beside it, in `.pub`. */
  identityFile: string;
  /** The private key that every lab server shows. */
  hostKeyFile: string;
  /** Knows that key under the alias `lab`. */
  knownHostsFile: string;
}

export interface SshAddress {
  port: number;
  hostname?: string;
  user?: string;
  /** Further directives, which win over the usual ones: `ProxyJump bastion`. */
  lines?: string[];
}

let keys: SshKeys | undefined;

export function sshKeys(): SshKeys {
  if (keys) return keys;
  const folder = scratch("keys");
  keys = { identityFile: join(folder, "id"), hostKeyFile: join(folder, "host"), knownHostsFile: join(folder, "known") };
  for (const file of [keys.identityFile, keys.hostKeyFile]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", file]);
  }
  writeFileSync(keys.knownHostsFile, `lab ${readFileSync(`${keys.hostKeyFile}.pub`, "utf8")}`);
  return keys;
}

/** Writes a file for `ssh -F` and `ssh.config_file` with these aliases, and gives its path. */
export function writeSshConfig(aliases: Record<string, SshAddress>): string {
  const { identityFile, knownHostsFile } = sshKeys();
  const hosts = Object.entries(aliases).flatMap(
    ([alias, { port, hostname = "127.0.0.1", user = "root", lines = [] }]) => [
      `Host ${alias}`,
      ...lines,
      `HostName ${hostname}`,
      `Port ${port}`,
      `User ${user}`,
    ],
  );
  const usual = [
    "Host *",
    "HostKeyAlias lab",
    `IdentityFile ${identityFile}`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
    `UserKnownHostsFile ${knownHostsFile}`,
    "StrictHostKeyChecking yes",
  ];
  const file = join(scratch("ssh"), "config");
  writeFileSync(file, `${[...hosts, ...usual].join("\n")}\n`);
  return file;
}

/** A server's configuration. `lines` come first, so they win; those from the first `Match` on go last. */
export function sshdConfig(listen: string, hostKey: string, authorizedKeys: string, lines: string[]): string {
  const firstMatch = lines.findIndex((line) => /^match\s/i.test(line));
  const split = firstMatch === -1 ? lines.length : firstMatch;
  const usual = [
    `ListenAddress ${listen}`,
    `HostKey ${hostKey}`,
    `AuthorizedKeysFile ${authorizedKeys}`,
    "PidFile none",
    "StrictModes no",
    "UsePAM no",
    "KbdInteractiveAuthentication no",
    "Subsystem sftp internal-sftp",
  ];
  // One server stands in for a whole fleet. For this setting alone, the last value wins.
  return `${["MaxStartups 1000", ...lines.slice(0, split), ...usual, ...lines.slice(split)].join("\n")}\n`;
}
