// bash evaluates a variable's text as an expression, and runs any `$(...)` in an array subscript there.
import { flag } from "../finding.ts";
import type { Frame } from "../frame.ts";
import { isNumeric, NUMBER, WORD } from "../value.ts";
import { assign } from "./environment.ts";
import { expandParts, substitute } from "./expand.ts";
import type { ArithmeticExpression } from "./parser.ts";

const ASSIGNS = /^([-+*/%&|^]|<<|>>)?=$|^(\+\+|--)$/;

export function checkArithmetic(expression: ArithmeticExpression | undefined, text: string, frame: Frame): void {
  const check = (inner: ArithmeticExpression): void => checkArithmetic(inner, text, frame);
  const store = (operator: string, target: ArithmeticExpression): void => {
    if (!ASSIGNS.test(operator) || target.type !== "ArithmeticWord") return;
    frame.scope.maybe(() => assign(frame, { name: target.value, value: NUMBER, text, exported: false }));
    if (operator === "=") frame.scope.set(target.value, NUMBER);
  };
  switch (expression?.type) {
    case "ArithmeticBinary":
      check(expression.right);
      if (expression.operator !== "=" || !isPlainName(expression.left)) check(expression.left);
      store(expression.operator, expression.left);
      break;
    case "ArithmeticUnary":
      check(expression.operand);
      store(expression.operator, expression.operand);
      break;
    case "ArithmeticTernary":
      [expression.test, expression.consequent, expression.alternate].forEach(check);
      break;
    case "ArithmeticGroup":
      check(expression.expression);
      break;
    case "ArithmeticCommandExpansion":
      checkNumber(substitute(expression, frame), text, frame);
      break;
    case "ArithmeticWord": {
      const name = /^\$\{?(\w+)\}?$/.exec(expression.value)?.[1];
      const plain = name !== undefined && !/^\d/.test(name) ? name : undefined;
      checkNumber(plain ?? (expression.parts ? expandParts(expression.parts, frame) : expression.value), text, frame);
    }
  }
}

function isPlainName(expression: ArithmeticExpression): boolean {
  return expression.type === "ArithmeticWord" && /^\w+$/.test(expression.value);
}

/** `value` is about to be evaluated as arithmetic. */
export function checkNumber(value: string, text: string, frame: Frame): void {
  if (isNumeric(value)) return;
  const { scope } = frame;
  const names = value.match(/(?<![\w#])[A-Za-z_]\w*/g) ?? [];
  // WORD among the choices is a counter that the script has not always set.
  const isNumber = (name: string): boolean =>
    !scope.isSet(name) ||
    scope
      .choices(name)
      .every((each, index, all) => isNumeric(each) || (each === WORD && index === 0 && all.length > 1));
  if (/^[\w\s+*/%()#<>\ufdd7-]*$/.test(value) && names.every(isNumber)) return;
  flag(frame, text, "high", "does arithmetic on text from outside, and bash runs commands hidden in such text");
}
