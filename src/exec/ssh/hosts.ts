import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HOST_NAME } from "../../config/sections/ssh.ts";
import { configuredPath, type Settings } from "../../config/settings.ts";

export function knownHosts(settings: Settings): string[] {
  const file = configuredPath(settings, settings.ssh.config_file ?? join(settings.home, ".ssh/config"));
  let text = "";
  try {
    text = readFileSync(file, "utf8");
  } catch {}
  const aliases = [...text.matchAll(/^\s*host[\s=]+(.*)$/gim)].flatMap((line) => (line[1] ?? "").split(/\s+/));
  return [...new Set([...Object.keys(settings.ssh.hosts), ...aliases.filter((alias) => HOST_NAME.test(alias))])];
}
