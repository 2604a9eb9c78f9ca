import { flag } from "../finding.ts";
import type { Frame } from "../frame.ts";
import { BREAK, isLiteral, UNKNOWN, WORD, WORDS } from "../value.ts";
import { checkArithmetic } from "./arithmetic.ts";
import { assign } from "./environment.ts";
import { expandWord } from "./expand.ts";
import type { ArithmeticFor, For, Select, While } from "./parser.ts";
import { ARGUMENTS, widen } from "./scope.ts";
import { bashOnly, sourceOf } from "./syntax.ts";
import { walk } from "./walk.ts";

export function walkFor(node: For | Select, frame: Frame): void {
  const { scope, report } = frame;
  const text = `for ${node.name.text}`;
  if (node.type === "Select") flag(frame, sourceOf(frame, node), "high", "waits for a choice at a terminal");
  const listed = node.wordlist?.flatMap((word) => expandWord(word, frame)) ?? scope.get(ARGUMENTS).split(BREAK);
  report.expectRepeats();
  scope.maybe(() => {
    for (const item of listed.length > 0 ? listed : [WORD]) {
      const turn = (): void => {
        assign(frame, { name: node.name.value, value: item.replaceAll(WORDS, WORD), text, exported: false });
        // `continue` may leave the body early, with its variables half set.
        scope.maybe(() => walk(node.body, frame));
      };
      if (isLiteral(item)) turn();
      else repeat(frame, turn, node.name.value);
    }
  });
}

export function walkWhile(node: While, frame: Frame): void {
  const forever = node.kind === "while" && /^(true|:|sleep [\d.]+\w?)\s*;?$/.test(sourceOf(frame, node.clause).trim());
  if (forever) noteForever(node, frame);
  const counted = /^(IFS=\S* )?read [^;&|\n]*;?$/.test(sourceOf(frame, node.clause).trim());
  repeat(
    frame,
    () => {
      walk(node.clause, frame);
      walk(node.body, frame);
    },
    counted ? sourceOf(frame, node.clause) : "",
  );
}

export function walkArithmeticFor(node: ArithmeticFor, frame: Frame): void {
  const text = frame.source.slice(node.pos, node.body.pos);
  bashOnly(frame, text);
  if (!node.test) noteForever(node, frame);
  checkArithmetic(node.initialize, text, frame);
  repeat(frame, () => {
    checkArithmetic(node.test, text, frame);
    walk(node.body, frame);
    checkArithmetic(node.update, text, frame);
  });
}

function noteForever(node: While | ArithmeticFor, frame: Frame): void {
  const body = sourceOf(frame, node.body);
  if (/\b(break|exit|return)\b/.test(body)) return;
  if (!frame.bounded) frame.report.endless = true;
  if (node.body.commands.some((statement) => statement.background) && !/\b(wait|sleep)\b/.test(body)) {
    flag(frame, sourceOf(frame, node), "high", "starts processes without end");
  }
}

/**
 * Walks a body that runs an unknown number of times. Whatever one turn sets, the next may find set to anything, so the
 * body is walked again with those variables widened. `renewed` names the ones that each turn sets before it uses them.
 */
function repeat(frame: Frame, turn: () => void, renewed = ""): void {
  const { scope, report } = frame;
  report.expectRepeats();
  const fresh = renewed.split(/[\s;]+/);
  const carried = scope.maybe(turn).filter((name) => !fresh.includes(name));
  if (carried.length === 0) return;
  for (const name of carried) {
    const choices = scope.choices(name);
    const assigned = choices[0] === WORD ? choices.slice(1) : choices;
    scope.set(name, ...choices, assigned.length > 0 ? widen(assigned) : UNKNOWN);
  }
  scope.maybe(turn);
}
