import { flag } from "../finding.ts";
import type { Frame } from "../frame.ts";
import { NUMBER, UNKNOWN } from "../value.ts";
import { checkArithmetic, checkNumber } from "./arithmetic.ts";
import { callFunction, walkCommand } from "./command.ts";
import { expandText } from "./expand.ts";
import { walkArithmeticFor, walkFor, walkWhile } from "./loops.ts";
import {
  type AndOr,
  type CompoundList,
  type ParsedScript,
  type Pipeline,
  type PipelineNode,
  parseScript,
  type Statement,
  type TestExpression,
  tooComplex,
} from "./parser.ts";
import { applyRedirects, unlessRedirectFails } from "./redirect.ts";
import { bashOnly, sourceOf } from "./syntax.ts";

type Node = PipelineNode | AndOr | CompoundList;

const ENDS_PIPE = /^(head\b(?!.* -[nc] ?-\d)|grep\b.* (-\w*[mq]|--max-count|--quiet))/;

/** Grades every command in a script. Like the other walkers it returns what the script prints, as far as is known. */
export function walkText(text: string, frame: Frame): string {
  const inner = { ...frame, source: text };
  const script = parseScript(text);
  frame.report.spend(text.length / 100);
  if (text.includes("\0")) flag(frame, text, "high", "has a NUL character, which shells read in different ways");
  return walkScript(script, inner);
}

export function walkScript(script: ParsedScript, outer: Frame): string {
  const frame = script.source === undefined ? outer : { ...outer, source: script.source };
  const [error] = script.errors ?? [];
  if (script.errors?.some(({ message }) => /nesting|depth/i.test(message))) throw tooComplex("it is nested too deeply");
  if (error) flag(frame, sourceOf(frame, script), "high", `is not valid shell (${error.message})`);
  return withUncalledFunctions(frame, () => walkStatements(script.commands, frame));
}

function walkSubshell(node: Node, outer: Frame, changes: Partial<Frame> = {}): string {
  const frame = { ...outer, ...changes, scope: outer.scope.fork() };
  return withUncalledFunctions(frame, () => walk(node, frame));
}

/** A function that this shell defines and never calls is graded too, since a child shell may call an exported one. */
function withUncalledFunctions(frame: Frame, walkShell: () => string): string {
  const known = new Set(frame.scope.functions.values());
  const output = walkShell();
  for (const defined of frame.scope.functions.values()) {
    if (!defined.called && !known.has(defined)) callFunction(defined, UNKNOWN, frame);
  }
  return output;
}

function walkStatements(statements: readonly Statement[], frame: Frame): string {
  let output = "";
  for (const { command, background } of statements) {
    output += background ? walkSubshell(command, frame, { forked: true }) : walk(command, frame);
  }
  return output;
}

export function walk(node: Node, frame: Frame): string {
  const { scope } = frame;
  switch (node.type) {
    case "Command":
      return unlessRedirectFails(node.redirects, frame, () => walkCommand(node, frame));
    case "Pipeline":
      return walkPipeline(node, frame);
    case "CompoundList":
      return walkStatements(node.commands, frame);
    case "BraceGroup":
      return walk(node.body, frame);
    case "Subshell":
      return walkSubshell(node.body, frame);
    case "Redirected": {
      const { stdin, diverted } = applyRedirects(node.redirects, frame);
      const inner = { ...frame, stdin, captured: frame.captured || diverted };
      return unlessRedirectFails(node.redirects, frame, () => walk(node.command, inner)) + (diverted ? UNKNOWN : "");
    }
    case "AndOr":
      return walkAndOr(node, frame);
    case "If":
      walk(node.clause, frame);
      scope.maybe(() => walk(node.then, frame));
      for (const branch of node.elif) scope.maybe(() => walk(branch.clause, frame) + walk(branch.then, frame));
      scope.maybe(() => node.else && walk(node.else, frame));
      break;
    case "Case":
      expandText(node.word, frame);
      for (const item of node.items) {
        for (const pattern of item.pattern) expandText(pattern, frame);
        if (item.terminator?.endsWith("&")) bashOnly(frame, item.terminator);
        scope.maybe(() => walk(item.body, frame));
      }
      break;
    case "For":
    case "Select":
      walkFor(node, frame);
      break;
    case "While":
      walkWhile(node, frame);
      break;
    case "ArithmeticFor":
      walkArithmeticFor(node, frame);
      break;
    case "Function": {
      if (sourceOf(frame, node).startsWith("function ")) bashOnly(frame, `function ${node.name.text}`, true);
      const earlier = scope.functions.get(node.name.value);
      if (earlier) flag(frame, sourceOf(frame, node), "high", "defines a function twice, so which one runs is unclear");
      if (node.name.value === "command_not_found_handle")
        flag(frame, sourceOf(frame, node), "high", "defines what bash runs in place of any missing program");
      scope.functions.set(node.name.value, {
        node,
        source: frame.source,
        certain: !scope.isConditional,
        called: false,
      });
      return "";
    }
    case "Coproc":
      bashOnly(frame, "coproc");
      flag(frame, sourceOf(frame, node), "high", "starts a command that later ones can feed");
      walkSubshell(node.body, frame, { stdin: UNKNOWN, forked: true });
      break;
    case "TestCommand":
      bashOnly(frame, sourceOf(frame, node), /[<>|&]/.test(sourceOf(frame, node)));
      walkTest(node.expression, sourceOf(frame, node), frame);
      return "";
    case "ArithmeticCommand":
      bashOnly(frame, sourceOf(frame, node), true);
      checkArithmetic(node.expression, sourceOf(frame, node), frame);
      return "";
  }
  return UNKNOWN;
}

function walkPipeline({ commands, operators }: Pipeline, frame: Frame): string {
  const [only] = commands;
  if (only && commands.length === 1) return walk(only, frame);
  if (operators.includes("|&")) bashOnly(frame, "|&");
  const lastBound = commands.findLastIndex((command) => ENDS_PIPE.test(sourceOf(frame, command)));
  let stdin = frame.stdin;
  for (const [index, command] of commands.entries()) {
    frame.report.spend(frame.scope.size / 100);
    const bounded = frame.bounded || index < lastBound;
    stdin = walkSubshell(command, frame, {
      stdin,
      bounded,
      forked: true,
      captured: frame.captured || index < commands.length - 1,
    });
    if (operators[index] === "|&") stdin += UNKNOWN;
  }
  return stdin ?? "";
}

/** In a run of `&&`, each command can count on those before it. After `||` it cannot. */
function walkAndOr({ commands, operators }: AndOr, frame: Frame): string {
  const outputs: string[] = [];
  const next = (): void => {
    const command = commands[outputs.length];
    outputs.push(command ? walk(command, frame) : "");
  };
  next();
  while (outputs.length < commands.length) {
    const afterOr = operators[outputs.length - 1] === "||";
    frame.scope.maybe(() => {
      next();
      while (!afterOr && operators[outputs.length - 1] === "&&") next();
    });
  }
  const printed = outputs.filter((output) => output !== "");
  if (printed.length > 0 && printed.every((output) => /^[\d\ufdd7]+\n?$/.test(output))) return NUMBER;
  return printed.length === 0 ? "" : printed.join("") + UNKNOWN;
}

function walkTest(test: TestExpression, text: string, frame: Frame): void {
  if (test.type === "TestLogical") for (const operand of test.operands) walkTest(operand, text, frame);
  else if (test.type === "TestNot") walkTest(test.operand, text, frame);
  else if (test.type === "TestGroup") walkTest(test.expression, text, frame);
  else if (test.type === "TestUnary") {
    const operand = expandText(test.operand, frame);
    if (test.operator === "-v" && !/^\w+$/.test(operand)) checkNumber(UNKNOWN, text, frame);
  } else {
    const sides = [expandText(test.left, frame), expandText(test.right, frame)];
    if (/^-(eq|ne|lt|le|gt|ge)$/.test(test.operator)) for (const side of sides) checkNumber(side, text, frame);
  }
}
