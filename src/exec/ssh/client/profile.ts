import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import type { SshHostConfig } from "../../../config/sections/ssh.ts";
import { configuredPath, type Settings } from "../../../config/settings.ts";
import { OpsbeltError } from "../../../core/errors.ts";
import { findProgram, missingProgram } from "../../local/programs.ts";
import { sshConfigFile } from "../hosts.ts";

const RESOLVE_MS = 20_000;

/** What OpenSSH makes of a host's name, with opsbelt's own settings for it on top. */
export interface Profile {
  name: string;
  config: SshHostConfig;
  program: string;
  /** The arguments that lead to this host, without its name. */
  args: string[];
  /** By lower-case keyword, as `ssh -G` prints them. */
  directives: ReadonlyMap<string, string>;
}

export async function readProfile(settings: Settings, name: string): Promise<Profile> {
  const program = findProgram(settings, "ssh");
  if (!program) throw missingProgram(settings, "ssh");
  const config = (Object.hasOwn(settings.ssh.hosts, name) && settings.ssh.hosts[name]) || {};
  const options = {
    "-F": configFileToName(settings),
    "-l": config.user,
    "-p": config.port?.toString(),
    "-i": config.identity_file && configuredPath(settings, config.identity_file),
    "-J": config.proxy_jump,
    "-o": config.hostname && `HostName=${config.hostname}`,
  };
  const args = Object.entries(options).flatMap(([flag, value]) => (value ? [flag, value] : []));
  const listing = await new Promise<string>((resolve, reject) => {
    const how = { env: settings.credentials.childEnv, timeout: RESOLVE_MS };
    execFile(program, ["-G", "-T", ...args, "--", name], how, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const cause = stderr.trim().replace(/\s*\n/g, "; ") || error.message;
      reject(new OpsbeltError("invalid", `ssh cannot read its configuration for ${name}: ${cause}`));
    });
  });
  const lines = [...listing.matchAll(/^(\S+) (.*)$/gm)];
  return { name, config, program, args, directives: new Map(lines.map(([, key = "", value = ""]) => [key, value])) };
}

/** OpenSSH looks in the account's home folder and ignores HOME, which is where the known hosts were read. */
function configFileToName(settings: Settings): string | undefined {
  const file = sshConfigFile(settings);
  const mustName = settings.ssh.config_file !== undefined || (existsSync(file) && settings.home !== userInfo().homedir);
  return mustName ? file : undefined;
}
