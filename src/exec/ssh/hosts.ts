import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { HOST_NAME } from "../../config/sections/ssh.ts";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { resolvePath } from "../../core/paths.ts";

const DIRECTIVE = /^[ \t]*(host|include)[ \t=]+(.*)$/gim;
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;
const WILDCARD = /[*?[]/;

const cache = new WeakMap<Settings, string[]>();

/** The hosts that a model may name: those of `ssh.hosts`, and the concrete aliases of the SSH configuration. */
export function knownHosts(settings: Settings): string[] {
  let hosts = cache.get(settings);
  if (!hosts) {
    const aliases = aliasesIn(sshConfigFile(settings), settings.home, new Set());
    hosts = [...new Set([...Object.keys(settings.ssh.hosts), ...aliases])];
    cache.set(settings, hosts);
  }
  return hosts;
}

export function sshConfigFile(settings: Settings): string {
  return configuredPath(settings, settings.ssh.config_file ?? "~/.ssh/config");
}

function aliasesIn(file: string, home: string, seen: Set<string>): string[] {
  if (seen.has(file)) return [];
  seen.add(file);
  const text = orNothing(() => readFileSync(file, "utf8")) ?? "";
  return [...text.matchAll(DIRECTIVE)].flatMap(([, keyword = "", rest = ""]) => {
    const words = wordsOf(rest);
    if (keyword.toLowerCase() === "host") {
      return words.filter((word) => HOST_NAME.test(word) && !words.includes(`!${word}`));
    }
    const patterns = words.map((word) => resolvePath(word, { home, cwd: join(home, ".ssh") }));
    return patterns.flatMap(expand).flatMap((included) => aliasesIn(included, home, seen));
  });
}

function wordsOf(line: string): string[] {
  const words = [...line.matchAll(WORD)];
  const comment = words.findIndex(([word]) => word.startsWith("#"));
  return words.slice(0, comment < 0 ? undefined : comment).map((word) => word[1] ?? word[2] ?? word[0]);
}

/** As glob(3) does. A glob package would have to load at every start, because tools are listed synchronously. */
function expand(pattern: string): string[] {
  let paths = ["/"];
  for (const segment of pattern.split("/")) {
    paths = paths.flatMap((folder) =>
      (WILDCARD.test(segment) ? matchesIn(folder, segment) : [segment]).map((name) => join(folder, name)),
    );
  }
  return paths;
}

function matchesIn(folder: string, segment: string): string[] {
  const source = segment
    .replace(/[.+^$(){}|\\]/g, "\\$&")
    .replaceAll("[!", "[^")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  const fits = (name: string): boolean =>
    new RegExp(`^${source}$`).test(name) && (segment.startsWith(".") || !name.startsWith("."));
  return orNothing(() => readdirSync(folder).filter(fits).sort()) ?? [];
}

/** OpenSSH passes over an include that is not there, and reports a broken file itself. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
