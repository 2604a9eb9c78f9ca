import type { Settings } from "../../config/settings.ts";
import type { Check } from "../../core/check.ts";
import { suggestion } from "../../core/text.ts";
import { knownHosts } from "../../exec/ssh/hosts.ts";
import { matchNames } from "./rules.ts";

/** A misspelt name makes a rule that never applies. That fails the check where the rule was meant to hold calls back. */
export function checkRules(settings: Settings, toolNames: string[]): Check[] {
  const known = { tools: toolNames, hosts: ["local", ...knownHosts(settings), ...Object.keys(settings.ssh.groups)] };
  return settings.rules.flatMap((rule, index) =>
    (["tools", "hosts"] as const).flatMap((key) =>
      (rule[key] ?? [])
        .filter((pattern) => matchNames([pattern], known[key]) === "no")
        .map(
          (pattern): Check => ({
            subject: `rule ${index + 1}`,
            state: rule.action === "allow" ? "absent" : "failed",
            detail: `"${pattern}" matches none of the ${key}.${suggestion(pattern, known[key])}`,
            fix: `Correct or remove it at ${settings.locate(["rules", index, key])}.`,
          }),
        ),
    ),
  );
}
