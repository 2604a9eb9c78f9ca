import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { HOST_NAME } from "../../config/sections/ssh.ts";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { resolvePath } from "../../core/paths.ts";

const DIRECTIVE = /^[ \t]*(host|include|match)[ \t=]+(.*)$/gim;
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;
const WILDCARD = /[*?[]/;

interface Reading {
  hosts: string[];
  files: Set<string>;
  runsPrograms: boolean;
}

const cache = new WeakMap<Settings, Reading>();

/** The hosts that a model may name: those of `ssh.hosts`, and the concrete aliases of the SSH configuration. */
export function knownHosts(settings: Settings): string[] {
  return read(settings).hosts;
}

/** Whether the SSH configuration has a `Match exec`, whose program runs whenever `ssh` reads it. */
export function configRunsPrograms(settings: Settings): boolean {
  return read(settings).runsPrograms;
}

export function sshConfigFile(settings: Settings): string {
  return configuredPath(settings, settings.ssh.config_file ?? "~/.ssh/config");
}

function read(settings: Settings): Reading {
  return cache.getOrInsertComputed(settings, () => {
    const reading: Reading = { hosts: Object.keys(settings.ssh.hosts), files: new Set(), runsPrograms: false };
    readFile(sshConfigFile(settings), settings.home, reading);
    return { ...reading, hosts: [...new Set(reading.hosts)] };
  });
}

function readFile(file: string, home: string, reading: Reading): void {
  if (reading.files.has(file)) return;
  reading.files.add(file);
  const text = orNothing(() => readFileSync(file, "utf8")) ?? "";
  for (const [, keyword = "", rest = ""] of text.matchAll(DIRECTIVE)) {
    const words = wordsOf(rest);
    if (/host/i.test(keyword)) {
      reading.hosts.push(...words.filter((word) => HOST_NAME.test(word) && !words.includes(`!${word}`)));
    } else if (/match/i.test(keyword)) {
      reading.runsPrograms ||= /\bexec\b/i.test(rest);
    } else {
      const patterns = words.map((word) => resolvePath(word, { home, cwd: join(home, ".ssh") }));
      for (const included of patterns.flatMap(expand)) readFile(included, home, reading);
    }
  }
}

function wordsOf(line: string): string[] {
  const words = [...line.matchAll(WORD)];
  const comment = words.findIndex(([word]) => word.startsWith("#"));
  return words.slice(0, comment < 0 ? undefined : comment).map((word) => word[1] ?? word[2] ?? word[0]);
}

function expand(pattern: string): string[] {
  return WILDCARD.test(pattern) ? (orNothing(() => globSync(pattern).sort()) ?? []) : [pattern];
}

/** OpenSSH passes over an include that is not there, and reports a broken file itself. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
