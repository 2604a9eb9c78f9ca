import { atLeast } from "../../core/risk.ts";
import type { Frame } from "../frame.ts";
import { mentionsOwn, ownKind } from "../paths/own.ts";
import { probe } from "../paths/read.ts";
import { baseName, locate } from "../paths/resolve.ts";
import { SYSTEM_FOLDER } from "../shell/environment.ts";
import { brief, isLiteral, WORDS } from "../value.ts";
import { ArgumentReader } from "./arguments.ts";
import { Call, policyWord } from "./call.ts";
import { findProgram } from "./catalogue.ts";
import { applyDescription, findDescription } from "./described.ts";
import { unknownVerb } from "./rules.ts";
import type { Spec } from "./spec.ts";
import { tableOf } from "./tables.ts";

const SHOWS_NO_CONTENT = /^(ls|stat|du|df|find|tree|test|\[|echo|printf|cd|readlink|realpath|namei|dirname|basename)$/;

/** Grades one program with its arguments, and returns what it prints, as far as is known. */
export function runCommand(words: string[], text: string, frame: Frame): string {
  const [written = "", ...args] = words;
  frame.report.spend(words.length / 50);
  if (/^\/etc\/(rc\.d\/)?init\.d\/[\w-]+$/.test(written) && args.join() === "status") {
    return runCommand(["service", baseName(written), "status"], text, frame);
  }
  const slash = written.lastIndexOf("/");
  const isUsual = slash < 0 || SYSTEM_FOLDER.test(written.slice(0, slash));
  const name = slash < 0 ? written : baseName(written);
  const described = findDescription(frame.report.context.programs, isUsual ? name : written);
  const call = new Call(frame, text, name, args);

  const spec = findProgram(described?.like ?? described?.name ?? name);
  if (!isLiteral(written)) call.note("high", "runs a program that is named only when it runs");
  else if (!isUsual && !described)
    call.note("high", `runs the program ${brief(written)}, and what that does is not known`);
  else if (!spec) call.note("high", `runs ${brief(name)}, a program that opsbelt does not know`);
  // A program outside the usual folders may still be the real one, and then as harmful.
  if (spec) applySpec(call, spec);

  if (call.showsSecret) call.reveals("is given a variable that is named like a credential, and may show or send it");
  if (!call.isWrapper && atLeast(call.risk, "high") && !call.revealsCredentials) guardOwnFiles(call);
  else if (!call.isWrapper && !SHOWS_NO_CONTENT.test(name))
    for (const word of args) if (mentionsOwn(frame, word)) probe(call, word.replace(/^-[^=]*=/, ""));
  if (described) applyDescription(call, described);
  call.submit(call.isWrapper && isUsual ? undefined : [isUsual ? name : written, ...args].map(policyWord));
  return call.output;
}

function applySpec(call: Call, spec: Spec): void {
  if (call.args.length === 1 && /^--(help|version)$/.test(call.args[0] ?? "")) return;
  const reader = new ArgumentReader(call, spec);
  reader.read();
  const { chain } = reader;
  const leaf = chain.at(-1) ?? spec;
  const { operands, given } = call;
  if (spec.style === "exact" && operands.length === 0 && given.length === 1 && call.args.at(-1) === "--help") {
    call.overrule("safe", "only shows help");
    return;
  }

  for (const each of chain) each.always?.(call, operands);
  const instead = given.find(({ name, flag }) => flag?.instead && call.isOn(name))?.flag?.instead;
  if (reader.unknownVerb) (leaf.otherwise ?? unknownVerb)(call, operands.slice(leaf.subjects));
  else if (instead) instead(call, operands);
  else if (leaf.does) leaf.does(call, operands);
  else if (leaf.verbs && spec.style !== "exact") unknownVerb(call, []);
  for (const { flag, values } of given) flag?.rule?.(call, values);
  if (call.hasUnknownWords && !call.isWrapper && tableOf(leaf).guarded && !atLeast(call.risk, "high")) {
    call.note(
      "high",
      `has a word that is known only when it runs, and could be an option that makes ${call.name} write or run something`,
    );
  }
  if (call.isWrapper && given.some(({ values }) => values.some((value) => value.includes(WORDS)))) {
    call.note("high", "has an unquoted value that is known only when it runs, and could be another command");
  }
}

/** A program that can change things, or is not understood, must not be pointed at opsbelt's own files. */
function guardOwnFiles(call: Call): void {
  const { frame } = call;
  const isOwn = (word: string): boolean =>
    mentionsOwn(frame, word) ||
    (word[0] !== "-" && word.length < 500 && isLiteral(word) && ownKind(frame, locate(frame, word)) !== undefined);
  if (call.risk !== "critical" && call.args.some(isOwn)) {
    call.note("critical", "could change opsbelt's own configuration, approvals or audit");
  }
}
