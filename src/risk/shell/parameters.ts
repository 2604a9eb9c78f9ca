import { flag } from "../finding.ts";
import type { Frame } from "../frame.ts";
import { matchesName } from "../paths/glob.ts";
import { asGlob, BREAK, isLiteral, isNumeric, NAME, NUMBER, SECRET, UNKNOWN, WORD } from "../value.ts";
import { checkNumber } from "./arithmetic.ts";
import { assign } from "./environment.ts";
import { expandText } from "./expand.ts";
import type { ParameterDefaultOperation, ParameterExpansionPart, ParameterOperation } from "./parser.ts";
import { ARGUMENTS } from "./scope.ts";
import { bashOnly } from "./syntax.ts";

const MAX_EDITED = 256;

export function variable(name: string, frame: Frame): string {
  const { scope } = frame;
  if (name === "@") return scope.get(ARGUMENTS);
  if (name === "*") return scope.get(ARGUMENTS).replaceAll(BREAK, " ");
  if (/^[1-9]\d*$/.test(name)) return element(scope.get(ARGUMENTS), Number(name) - 1);
  return element(scope.get(name), 0);
}

/** A variable as a list, with breaks only between its items. */
export function itemsOf(name: string, frame: Frame): string {
  const value = frame.scope.get(name);
  return value.endsWith(BREAK) ? value.slice(0, -1) : value;
}

function element(list: string, index: number): string {
  if (index === 0 && !list.includes(BREAK)) return list;
  const items = list.split(BREAK);
  // An unknown item or a glob may stand for several, and so shift the rest.
  return items[index] !== undefined && items.slice(0, index).every(isLiteral)
    ? items[index]
    : isLiteral(items.join(""))
      ? ""
      : UNKNOWN;
}

export function expandParameter(part: ParameterExpansionPart, frame: Frame): string {
  const { parameter, prefix, index, operation, text } = part;
  if (index || prefix === "!" || (operation && operation.type !== "Default" && operation.type !== "Remove")) {
    bashOnly(frame, text);
  }
  let value = variable(parameter, frame);
  if (index) {
    const whole = index.text === "@" || index.text === "*";
    const position = whole ? "" : expandText(index, frame);
    checkNumber(position, text, frame);
    const list = itemsOf(parameter, frame);
    value = whole ? list : /^\d+$/.test(position) ? element(list, Number(position)) : vague(list);
  }
  if (prefix === "!" && !index) {
    flag(frame, text, "high", "reads a variable chosen by another, which can run commands or show credentials");
  }
  if (operation) value = operate(value, operation, part, frame);
  return prefix === "#" ? NUMBER : prefix === "!" ? vague(value) : value;
}

function operate(value: string, operation: ParameterOperation, part: ParameterExpansionPart, frame: Frame): string {
  const editable = isLiteral(value) && value.length <= MAX_EDITED;
  switch (operation.type) {
    case "Default":
      return withDefault(value, operation, part, frame);
    case "Remove": {
      const pattern = expandText(operation.operand, frame);
      return editable && isLiteral(pattern) ? trim(value, asGlob(pattern), operation.operator) : vague(value);
    }
    case "Replace": {
      const [from, to] = [expandText(operation.pattern, frame), expandText(operation.replacement, frame)];
      if (!editable || !isLiteral(asGlob(from)) || /[&\\]/.test(to) || from === "") return vague(value + to);
      if (operation.operator === "/") return value.replace(from, () => to);
      return operation.operator === "//" ? value.replaceAll(from, () => to) : UNKNOWN;
    }
    case "Slice": {
      const bounds = [operation.offset, operation.length].map((word) => (word ? expandText(word, frame) : ""));
      for (const bound of bounds) checkNumber(bound, part.text, frame);
      if (!editable || part.index || !/^\d+,\d*$/.test(bounds.join())) return vague(value);
      return value.slice(Number(bounds[0])).slice(0, bounds[1] ? Number(bounds[1]) : undefined);
    }
    case "CaseModification":
      if (operation.operand) expandText(operation.operand, frame);
      if (!editable || operation.operand || operation.operator.length === 1) return vague(value);
      return operation.operator === "^^" ? value.toUpperCase() : value.toLowerCase();
    default:
      if (!part.text.endsWith("@Q}"))
        flag(frame, part.text, "high", "expands a variable in a way that can run commands");
      return vague(value);
  }
}

function withDefault(
  value: string,
  operation: ParameterDefaultOperation,
  part: ParameterExpansionPart,
  frame: Frame,
): string {
  const other = expandText(operation.operand, frame);
  const kind = operation.operator.at(-1);
  if (kind === "?") return value;
  if (kind === "+") return value === "" ? vague(other) : isLiteral(value) ? other : other + WORD;
  // What the environment holds is not known, so the default is kept in sight beside a marker for it.
  const result =
    value === ""
      ? other
      : value === WORD
        ? other + (isNumeric(other) ? NUMBER : WORD)
        : isLiteral(value) || value === NAME
          ? value
          : vague(value + other);
  if (kind === "=") assign(frame, { name: part.parameter, value: result, text: part.text, exported: false });
  return result;
}

function trim(value: string, pattern: string, operator: string): string {
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  if (operator.length === 2) lengths.reverse();
  const fromStart = operator[0] === "#";
  const cut = lengths.find((length) =>
    matchesName(pattern, fromStart ? value.slice(0, length) : value.slice(value.length - length)),
  );
  return fromStart ? value.slice(cut) : value.slice(0, value.length - (cut ?? 0));
}

/** Some piece or variation of a value. */
export function vague(value: string): string {
  if (value.includes(SECRET)) return SECRET;
  if (value === NAME) return NAME;
  return isNumeric(value.replaceAll(BREAK, "")) ? NUMBER : UNKNOWN;
}
