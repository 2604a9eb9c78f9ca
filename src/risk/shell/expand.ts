import { flag } from "../finding.ts";
import { deeper, type Frame } from "../frame.ts";
import { asGlob, BREAK, isLiteral, literal, NUMBER, ONE, STAR, UNKNOWN, WORDS } from "../value.ts";
import { checkArithmetic } from "./arithmetic.ts";
import { expandBraces, markBraces } from "./braces.ts";
import { expandParameter, variable } from "./parameters.ts";
import type { ParsedScript, Word, WordPart } from "./parser.ts";
import { bashOnly } from "./syntax.ts";
import { walkScript } from "./walk.ts";

/** Stands for a pair of quotes, so that an empty quoted word survives splitting. */
const QUOTES = "\ufde3";

/** The words that one written word becomes. Any commands inside it are graded on the way. */
export function expandWord(word: Word, frame: Frame): string[] {
  const { parts } = word;
  if (!parts) return [tilde(word, word.value, frame)];
  let text = "";
  let braces = false;
  for (const part of parts) {
    braces ||= part.type === "BraceExpansion";
    text += expandUnquoted(part, frame);
  }
  const words = braces ? expandBraces(text) : [text];
  frame.report.spend((words.length * text.length) / 100);
  const fields = words
    .flatMap((each) => each.split(BREAK))
    .filter((each) => each !== "")
    .map((each) => tilde(word, each.replaceAll(QUOTES, ""), frame));
  // Text that is followed by unknown words may not have been printed at all, so it names no program or verb for sure.
  return fields.findIndex((field) => field.includes(WORDS)) > 0 ? [WORDS, ...fields] : fields;
}

/** A word where the shell neither splits nor globs: an assignment's value, a here-string, a test's operand. */
export function expandText(word: Word, frame: Frame): string {
  return tilde(word, word.parts ? expandParts(word.parts, frame) : word.value, frame).replaceAll(BREAK, " ");
}

export function expandParts(parts: readonly WordPart[], frame: Frame): string {
  let text = "";
  for (const part of parts) text += expandQuoted(part, frame);
  frame.report.spend(text.length / 100);
  return text;
}

function tilde(word: Word, value: string, frame: Frame): string {
  if (word.text[0] !== "~") return value;
  return value.replace(/^~([+-]?)(?=\/|$)/, (_, sign) =>
    frame.scope.get(sign ? (sign === "+" ? "PWD" : "OLDPWD") : "HOME"),
  );
}

function expandUnquoted(part: WordPart, frame: Frame): string {
  switch (part.type) {
    case "Literal":
      return part.value;
    case "Glob":
      if (part.parts) expandParts(part.parts, frame);
      return part.kind === "star" ? STAR : ONE;
    case "ExtendedGlob":
      expandQuoted(part, frame);
      return STAR;
    case "BraceExpansion": {
      bashOnly(frame, part.text);
      if (!part.parts) return asGlob(markBraces(part.text));
      const inner = part.parts.map((each) =>
        each.type === "Literal" ? asGlob(markBraces(each.text)) : expandUnquoted(each, frame),
      );
      return markBraces("{") + inner.join("") + markBraces("}");
    }
    case "SimpleExpansion":
    case "ParameterExpansion":
    case "CommandExpansion":
      return split(expandQuoted(part, frame), frame);
    default:
      return QUOTES + expandQuoted(part, frame);
  }
}

function split(value: string, frame: Frame): string {
  const separators = frame.scope.get("IFS");
  if (!isLiteral(separators)) return WORDS;
  let text = value.replace(/[\ufdd0\ufdd4]/g, WORDS);
  for (const separator of new Set(separators)) text = text.replaceAll(separator, BREAK);
  return asGlob(text);
}

function expandQuoted(part: WordPart, frame: Frame): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return part.value;
    case "AnsiCQuoted":
      bashOnly(frame, part.text, part.text.includes("\\'"));
      // bash ends the string at a NUL.
      return isLiteral(part.text) ? literal(part.value.split("\0")[0] ?? "") : UNKNOWN;
    case "LocaleString":
      bashOnly(frame, part.text);
      return expandParts(part.parts, frame);
    case "DoubleQuoted":
      return expandParts(part.parts, frame);
    case "SimpleExpansion":
      return variable(part.text.slice(1), frame);
    case "ParameterExpansion":
      return expandParameter(part, frame);
    case "CommandExpansion":
      if (part.text.startsWith("${"))
        flag(frame, part.text, "high", "runs in the shell itself, where it can change anything");
      return substitute(part, frame, frame.stdin).replace(/\n+$/, "");
    case "ArithmeticExpansion":
      checkArithmetic(part.expression, part.text, frame);
      return NUMBER;
    case "ProcessSubstitution":
      bashOnly(frame, part.text);
      substitute(part, frame, part.operator === ">" ? UNKNOWN : frame.stdin);
      return "/dev/fd/63";
    default:
      if (part.type === "ExtendedGlob") bashOnly(frame, part.text, true);
      if (!part.parts) return part.text;
      return `${part.type === "Glob" ? "[" : "{"}${expandParts(part.parts, frame)}${part.type === "Glob" ? "]" : "}"}`;
  }
}

export function substitute(
  part: { script: ParsedScript | undefined; text: string },
  frame: Frame,
  stdin?: string,
): string {
  if (part.script) return walkScript(part.script, deeper(frame, { scope: frame.scope.fork(), stdin, captured: true }));
  flag(frame, part.text, "high", "cannot be read as a command");
  return UNKNOWN;
}
