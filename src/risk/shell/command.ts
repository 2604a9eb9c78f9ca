import { flag } from "../finding.ts";
import { deeper, type Frame } from "../frame.ts";
import { findProgram } from "../program/catalogue.ts";
import { runCommand } from "../program/run.ts";
import { BREAK, UNKNOWN, WORDS } from "../value.ts";
import { checkNumber } from "./arithmetic.ts";
import { assign, checkAssignment } from "./environment.ts";
import { expandText, expandWord } from "./expand.ts";
import { itemsOf, vague } from "./parameters.ts";
import type { Assignment, Command } from "./parser.ts";
import { applyRedirects } from "./redirect.ts";
import { ARGUMENTS, type ShellFunction } from "./scope.ts";
import { bashOnly, sourceOf } from "./syntax.ts";
import { walk } from "./walk.ts";

const MAX_COMBINATIONS = 64;
/** In sh, a variable that is set in front of one of these stays set. */
const KEEPS_ASSIGNMENTS = /^(:|\.|break|continue|eval|exec|export|readonly|return|set|shift|times|trap|unset)$/;

/** Grades a simple command once for each value that its variables and working folder could have. */
export function walkCommand(node: Command, frame: Frame): string {
  const { scope, report } = frame;
  report.spend(1 + scope.size / 100);
  const names = scope.undecided(sourceOf(frame, node));
  if (names.length === 0) return walkOnce(node, frame);

  report.expectRepeats();
  let combinations: [string, string][][] = [[]];
  for (const name of names) {
    const choices =
      combinations.length * scope.choices(name).length > MAX_COMBINATIONS ? [scope.get(name)] : scope.choices(name);
    combinations = combinations.flatMap((chosen) =>
      choices.map((value): [string, string][] => [...chosen, [name, value]]),
    );
  }
  report.spend(combinations.length);
  const outputs = new Set<string>();
  scope.maybe(() => {
    for (const chosen of combinations) outputs.add(scope.with(chosen, () => walkOnce(node, frame)));
  });
  return outputs.size === 1 ? [...outputs].join("") : UNKNOWN;
}

function walkOnce(node: Command, frame: Frame): string {
  const { name, args, redirects } = node;
  const words = name ? expandWord(name, frame) : [];
  for (const arg of args) {
    if (arg.type === "Assignment") words.push(`${arg.name}=${assignedValue(arg, frame)}`);
    else for (const word of expandWord(arg, frame)) words.push(word);
  }

  const prefix: [string, string][] = [];
  for (const each of node.prefix) {
    if (each.type !== "Assignment") continue;
    const assignment = {
      name: each.name,
      value: assignedValue(each, frame),
      text: each.text,
      exported: words.length > 0,
    };
    if (words.length === 0) assign(frame, assignment);
    else {
      checkAssignment(frame, assignment);
      frame.scope.export(each.name);
      prefix.push([each.name, assignment.value]);
    }
  }

  const last = args.at(-1) ?? name;
  const streams = redirects.length > 0 ? applyRedirects(redirects, frame, last?.pos) : undefined;
  if (!name || !last || words.length === 0) return streams ? UNKNOWN : "";
  const text = frame.source.slice(name.pos, last.end);
  const inner = streams ? { ...frame, stdin: streams.stdin, captured: frame.captured || streams.diverted } : frame;
  const output =
    prefix.length > 0 ? frame.scope.with(prefix, () => invoke(words, text, inner)) : invoke(words, text, inner);
  if (KEEPS_ASSIGNMENTS.test(words[0] ?? "")) {
    for (const [variable, value] of prefix) frame.scope.maybe(() => frame.scope.set(variable, value));
  }
  return streams?.diverted ? `${output}${/^[\ufdd0\ufdd4]$/.test(output) ? "" : UNKNOWN}` : output;
}

function assignedValue({ name, value, index, append, text }: Assignment, frame: Frame): string {
  const isArray = value.type === "ArrayValue";
  if (isArray || index || append) bashOnly(frame, text);
  if (index) checkNumber(expandText(index, frame), text, frame);
  if (isArray && value.elements.some((element) => element.text.startsWith("["))) {
    flag(frame, text, "high", "sets array items by subscript, which can run commands");
  }
  const earlier = frame.scope.get(name);
  if (isArray) {
    const items = value.elements.flatMap((element) => expandWord(element, frame));
    // An empty value may be one item or none.
    if (append && earlier !== BREAK) items.unshift(itemsOf(name, frame) || WORDS);
    return (items.join(BREAK) || (items.length > 0 ? WORDS : "")) + BREAK;
  }
  const given = expandText(value, frame);
  // Any item may have been replaced, the first too.
  if (index || (append && earlier.includes(BREAK)))
    return [vague(earlier + given), itemsOf(name, frame), given, ""].join(BREAK);
  return append ? earlier + given : given;
}

function invoke(words: string[], text: string, frame: Frame): string {
  const [name = "", ...args] = words;
  const defined = frame.scope.functions.get(name);
  if (!defined) return runCommand(words, text, frame);
  const output = callFunction(defined, args.join(BREAK), frame);
  // The program of that name is graded too, in case the function is not there when it runs.
  if (defined.certain && !findProgram(name)) return output;
  runCommand(words, text, frame);
  return UNKNOWN;
}

export function callFunction(defined: ShellFunction, args: string, frame: Frame): string {
  const { node, source } = defined;
  const name = node.name.value;
  defined.called = true;
  if (frame.calling.includes(name)) {
    const text = source.slice(node.pos, node.end);
    if (frame.forked)
      flag(frame, text, "critical", "is a fork bomb: it starts copies of itself until the machine stops");
    else flag(frame, text, "high", "calls itself, so what it does cannot be followed");
    return UNKNOWN;
  }
  frame.report.expectRepeats();
  const inner = deeper(frame, { source, forked: false, calling: [...frame.calling, name] });
  frame.scope.maybe(() => frame.scope.with([[ARGUMENTS, args]], () => walk(node.body, inner)));
  return UNKNOWN;
}
