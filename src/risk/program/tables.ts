import { matchesName } from "../paths/glob.ts";
import { asGlob, isLiteral } from "../value.ts";
import { MILD } from "./rules.ts";
import type { Rule, Spec } from "./spec.ts";

export interface Flag {
  name: string;
  /** How many following words it takes; `attached` takes a value only within its own word. */
  arity: 0 | 1 | 2 | "attached";
  rule?: Rule;
  instead?: Rule;
}

/** A description in the form that is quick to look things up in. */
interface Table {
  flags: Map<string, Flag>;
  verbs: Map<string, Spec>;
  patterns: [string, Spec][];
  guarded: boolean;
}

const tables = new WeakMap<Spec, Table>();

export function asSpec(description: Spec | Rule): Spec {
  return typeof description === "function" ? { does: description } : description;
}

export function namesIn(list: string): string[] {
  return list.trim().split(/\s+/);
}

export function tableOf(spec: Spec): Table {
  return tables.getOrInsertComputed(spec, build);
}

export function findVerb(spec: Spec, word: string): Spec | undefined {
  const { verbs, patterns } = tableOf(spec);
  const name = spec.anyCase ? word.toLowerCase() : word;
  if (!isLiteral(name)) return undefined;
  return verbs.get(name) ?? patterns.find(([pattern]) => matchesName(pattern, name))?.[1];
}

function build(spec: Spec): Table {
  const harmful = Object.values(spec.flags ?? {}).some((rule) => !MILD.has(rule));
  const table: Table = {
    flags: new Map(),
    verbs: new Map(),
    patterns: [],
    guarded: spec.guarded ?? (harmful || spec.closed === true),
  };
  const declare = (list: string, meaning: Partial<Flag>): void => {
    for (const word of namesIn(list)) {
      const name = word.replace(/(?<=[^-])(=+|\?)$/, "");
      const suffix = word.slice(name.length);
      table.flags.set(name, { name, arity: suffix === "?" ? "attached" : (suffix.length as 0 | 1 | 2), ...meaning });
    }
  };
  if (spec.options) declare(spec.options, {});
  for (const [list, rule] of Object.entries(spec.flags ?? {})) declare(list, { rule });
  for (const [list, instead] of Object.entries(spec.instead ?? {})) declare(list, { instead });
  for (const [list, description] of Object.entries(spec.verbs ?? {})) {
    const verb = asSpec(description);
    for (const name of namesIn(list)) {
      if (name.includes("*")) table.patterns.push([asGlob(name), verb]);
      else table.verbs.set(name, verb);
    }
  }
  return table;
}
