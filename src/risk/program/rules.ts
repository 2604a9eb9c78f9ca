// The words in which programs are described. In a reason, `{}` stands for the operands or the flag's value.
import type { Risk } from "../../core/risk.ts";
import { isDisk } from "../paths/classes.ts";
import { probe, read, readPaths, readTree } from "../paths/read.ts";
import { edit, obey, write, writeInto } from "../paths/write.ts";
import { contact } from "../request.ts";
import { brief, isUnknown, NAME, NUMBER } from "../value.ts";
import type { Call } from "./call.ts";
import type { Rule } from "./spec.ts";

type Test = (call: Call, values: string[]) => boolean;

function fill(reason: string, values: string[]): string {
  if (!reason.includes("{}")) return reason;
  return reason.replace("{}", () => brief(...values) || "what it is given");
}

function level(risk: Risk): (reason: string) => Rule {
  return (reason) => (call, values) => call.note(risk, fill(reason, values));
}

export const low = level("low");
export const medium = level("medium");
export const high = level("high");
export const critical = level("critical");

/** High, and its output may hold bare credentials. */
export function secret(reason: string): Rule {
  return (call, values) => call.reveals(fill(reason, values));
}

function each(judge: (call: Call, value: string) => void): Rule {
  return (call, values) => {
    for (const value of values) judge(call, value);
  };
}

/** Opens no file, or shows only names and sizes. */
export const harmless: Rule = () => {};

/** Only reads. In case it shows a file that it is given, operands that look like paths are judged as read. */
export const safe: Rule = (call, values) => {
  for (const value of [...values, ...call.strayValues]) if (/^(\.{0,2}|~)\//.test(value)) read(call, value);
};

export const reads: Rule = each(read);
export const readsTrees: Rule = each((call, path) => readTree(call, path));
export const probes: Rule = each(probe);
export const writes: Rule = each((call, path) => path !== "-" && write(call, path));
export const appends: Rule = each((call, path) => write(call, path, "append"));
export const creates: Rule = each((call, path) => write(call, path, "create"));
export const edits: Rule = each((call, path) => edit(call, path));
export const fills: Rule = each((call, path) => writeInto(call, path, "writes files"));
export const obeys: Rule = each(obey);
export const endless: Rule = (call) => call.neverEnds();
export const dryRun: Rule = (call) => call.note("safe", "is a dry run, and changes nothing");

/** The values are shell commands that it runs besides its own work. */
export const runs: Rule = each((call, command) => {
  call.note("high", `runs the command ${brief(command)}`);
  call.runScript(command);
});

/** The operands are a command, and it only runs that. */
export const wraps: Rule = (call, values) => call.wrap(values);

/** A value that it logs in with, and does not show. */
export const login: Rule = (call, values) => call.useSecrets(values);

export const printsNumbers: Rule = (call) => call.prints(NUMBER);
export const printsNames: Rule = (call) => call.prints(NAME);

export const unknownVerb: Rule = (call, values) => {
  const what = values.some(isUnknown)
    ? "a subcommand that is named only when it runs"
    : `"${brief(call.name, ...call.verbs, ...values.slice(0, 1))}"`;
  call.note("high", `runs ${what}, which is not known to only read`);
};

/** The values are hosts, or URLs, that it talks to. */
export function contacts(scheme: string): Rule {
  return each((call, value) => {
    const [, given = scheme, address = ""] = /^(?:([a-z][\w+.-]*):\/\/)?(?:[^/]*@)?([^/?]*)/i.exec(value) ?? [];
    for (const host of address.split(",")) if (host !== "" && given !== "unix") contact(call, host, given);
  });
}

/** Critical on a real disk; high on an image file, a loop device or a path that is not known. */
export function wipes(reason: string): Rule {
  return (call, values) => {
    const disks = values.filter((value) => readPaths(call, value).some(isDisk));
    call.note(disks.length > 0 ? "critical" : "high", fill(reason, disks.length > 0 ? disks : values));
  };
}

/** For `vmstat 1` and its kin: an interval with no count never ends. */
export const samples: Rule = (call, values) => {
  if (values.filter((value) => /^[\d.]+$/.test(value)).length === 1) call.neverEnds();
};

export function all(...rules: Rule[]): Rule {
  return (call, values) => {
    for (const rule of rules) rule(call, values);
  };
}

export function when(test: Test, then: Rule, otherwise: Rule = safe): Rule {
  return (call, values) => (test(call, values) ? then : otherwise)(call, values);
}

/** Applies a rule to some of the values, chosen as by `slice`. */
export function on(start: number, end: number | undefined, rule: Rule): Rule {
  return (call, values) => rule(call, values.slice(start, end));
}

export function has(flags: string): Test {
  const names = flags.split(" ");
  return (call) => call.has(...names);
}

/** Some value matches, or is unknown and so might. */
export function any(pattern: RegExp): Test {
  return (_, values) => values.some((value) => pattern.test(value) || isUnknown(value));
}

/** The values, joined by spaces, match. */
export function are(pattern: RegExp): Test {
  return (_, values) => pattern.test(values.join(" "));
}

export function moreThan(count: number): Test {
  return (_, values) => values.length > count;
}

/** Rules that leave a program as harmless as it was, whichever flag an unknown word turns out to be. */
export const MILD = new Set<Rule>([harmless, safe, reads, probes, endless, login, obeys, printsNumbers, printsNames]);
