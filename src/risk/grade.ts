import type { Settings } from "../config/settings.ts";
import type { Effect } from "../core/plan.ts";
import { higherRisk, type Risk } from "../core/risk.ts";
import { shellJoin } from "../core/text.ts";
import type { Part, PathFacts, ShellKind, Verdict } from "../core/verdict.ts";
import { splitWords } from "./shell/split.ts";

export interface GradeContext {
  cwd?: string | undefined;
  home?: string | undefined;
  ownPaths: string[];
  programs: Settings["programs"];
  shell?: ShellKind | undefined;
  inspect?: ((path: string, purpose: "read" | "write") => PathFacts | undefined) | undefined;
}

const READERS = /^(echo|printf|true|false|exit|sleep|seq|pwd|ls|df|ps|id|uptime|uname|whoami)$/;

export function gradeEffects(effects: Effect[], _context: GradeContext): Verdict {
  const parts = effects.map(gradeEffect);
  const risk = parts.reduce<Risk>((worst, part) => higherRisk(worst, part.risk), "safe");
  return { risk, parts, syntax: "bash", readsCredentials: false, endless: false };
}

function gradeEffect(effect: Effect): Part {
  if (effect.kind === "declared") return { text: effect.summary, risk: effect.risk, reason: effect.reason };
  if (effect.kind === "http") {
    const risk = /^(GET|HEAD)$/i.test(effect.method) ? "safe" : "high";
    return { text: `${effect.method} ${effect.url}`, risk, reason: "sends a request", ...effect.meaning };
  }
  if (effect.kind === "file") {
    const risk = effect.access !== "write" ? "safe" : effect.exists ? "high" : "low";
    return { text: effect.path, risk, reason: `${effect.access}s the file` };
  }
  const text = effect.kind === "argv" ? shellJoin(effect.argv) : effect.script;
  try {
    const words = splitWords(text);
    if (READERS.test(words[0] ?? "")) return { text, words, risk: "safe", reason: "only reads" };
    return { text, words, risk: "high", reason: "is not understood" };
  } catch {
    return { text, risk: "high", reason: "is not understood" };
  }
}
