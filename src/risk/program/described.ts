// Programs that the user describes in the configuration.
import type { Settings } from "../../config/settings.ts";
import { atLeast, RISKS, type Risk } from "../../core/risk.ts";
import { matchesName } from "../paths/glob.ts";
import { asGlob, isLiteral, isUnknown } from "../value.ts";
import type { Call } from "./call.ts";
import { safe } from "./rules.ts";
import { namesIn } from "./tables.ts";

type Description = Settings["programs"][string] & { name: string };

export function findDescription(programs: Settings["programs"], written: string): Description | undefined {
  for (const name in programs) {
    const program = programs[name];
    if (program && (name === written || program.path === written)) return { ...program, name };
  }
  return undefined;
}

/** The user's word replaces the built-in level, except that it never lowers a critical or a read of credentials. */
export function applyDescription(call: Call, { name, level, subcommands = {} }: Description): void {
  if (call.risk === "critical") return;
  const patterns = RISKS.flatMap((risk) =>
    (subcommands[risk] ?? []).map((text) => ({ risk, text, words: namesIn(asGlob(text)) })),
  );
  const leading = patterns.filter(({ words }) => startsWith(call.args, words));
  let found: { risk: Risk; text: string } | undefined = level && { risk: level, text: "" };
  found = leading.sort((a, b) => a.words.length - b.words.length).at(-1) ?? found;

  // Words that raise the level count wherever they stand, so that a flag in front cannot hide them.
  const anyWords = call.args.some(isUnknown);
  for (const pattern of patterns) {
    const present = !leading.includes(pattern) && appearsIn(call.args, pattern.words);
    const risk = present
      ? pattern.risk
      : anyWords && leading.length === 0 && atLeast(pattern.risk, "high")
        ? "high"
        : "safe";
    if (!atLeast(found?.risk ?? call.risk, risk)) found = { risk, text: present ? pattern.text : "" };
  }
  if (!found) return;
  const reason = `is ${found.risk} by the configuration (programs.${name}${found.text && `: ${found.text}`})`;
  if (call.revealsCredentials) call.note(found.risk, reason);
  else call.overrule(found.risk, reason);
  safe(call, call.args);
}

function matches(pattern: string, word: string | undefined): boolean {
  return word !== undefined && isLiteral(word) && matchesName(pattern, word);
}

function startsWith(args: string[], words: string[]): boolean {
  return words.every((pattern, index) => matches(pattern, args[index]));
}

function appearsIn(args: string[], words: string[]): boolean {
  let next = 0;
  for (const arg of args)
    if (next < words.length && matches(words[next] ?? "", arg.replace(/^(--[^=]+)=.*/s, "$1"))) next++;
  return next === words.length;
}
