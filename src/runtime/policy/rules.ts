import type { Rule } from "../../config/sections/rules.ts";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { atLeast } from "../../core/risk.ts";
import type { Part } from "../../core/verdict.ts";
import { matchesAny } from "../../core/wildcard.ts";
import { splitWords } from "../../risk/shell/split.ts";
import { coversExactly, type Match, mentions } from "./command-pattern.ts";

export interface CompiledRule extends Rule {
  /** Its place in the configuration, from 1. */
  number: number;
  pattern: string[] | undefined;
}

/** One part of one call, in one place. */
export interface Subject {
  tool: string;
  part: Part;
  /** The host's name and those of its groups; `null` when the host is known only at run time. */
  hostNames: string[] | null;
  /** Absent when the part has nothing to do with Kubernetes; `null` when its context cannot be told. */
  context: string | null | undefined;
}

export function compileRules({ rules, locate }: Settings): CompiledRule[] {
  return rules.map((rule, index) => {
    try {
      return { ...rule, number: index + 1, pattern: rule.command ? splitWords(rule.command) : undefined };
    } catch (cause) {
      const fix = "A rule names one command, with no pipe, chain, redirection or variable: write a rule for each.";
      throw new OpsbeltError("invalid", `${locate(["rules", index, "command"])}: ${fix}`, { cause });
    }
  });
}

export function matchRule(rule: CompiledRule, { tool, part, hostNames, context }: Subject): Match {
  if (rule.min_risk && !atLeast(part.risk, rule.min_risk)) return "no";
  const matches = [
    matchNames(rule.tools, [tool]),
    matchNames(rule.hosts, hostNames),
    matchNames(rule.contexts, context === null ? null : context === undefined ? [] : [context]),
    matchNames(rule.origins, part.origin ? [part.origin] : []),
    matchCommand(rule, part),
  ];
  return matches.includes("no") ? "no" : matches.includes("maybe") ? "maybe" : "yes";
}

export function matchNames(patterns: string[] | undefined, names: string[] | null): Match {
  if (!patterns) return "yes";
  if (names === null) return "maybe";
  const lower = patterns.map((pattern) => pattern.toLowerCase());
  return names.some((name) => matchesAny(lower, name.toLowerCase())) ? "yes" : "no";
}

function matchCommand({ pattern, action }: CompiledRule, part: Part): Match {
  if (!pattern) return "yes";
  if (action !== "allow") return mentions(pattern, part);
  return coversExactly(pattern, part) ? "yes" : "no";
}
