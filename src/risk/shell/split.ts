import { OpsbeltError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { type Command, type ParsedScript, parseScript, type WordPart } from "./parser.ts";

const USE_SHELL = "This tool runs one program with no shell. Use the shell tool for that";
const FILTER = `${USE_SHELL}, or run it plainly and filter its output with read_output.`;
// Braces and brackets are text here, so the parser must not see them as syntax. Private-use characters stand in.
const LITERAL = "{}[]()#";
const STAND_IN = 0x10ff00;

/** The words of one command, by POSIX quoting rules. Globs, braces and templates stay as they are written. */
export function splitWords(text: string): string[] {
  // A leading word keeps the first argument from being read as a keyword or an assignment.
  const script = parseScript(`x ${hide(text.replaceAll("\r\n", "\n").trim())}`);
  return onlyCommand(script).args.map((word) => {
    if (word.type !== "Word") return reveal(word.text);
    for (const part of word.parts ?? []) refuseExpansion(part);
    return reveal(word.value);
  });
}

function hide(text: string): string {
  // `$(` and `${` stay visible, to be refused. A `$` inside a template, as in `{$.items}`, is text.
  // A JSONPath filter is no valid shell word, and is useless without its quotes.
  const filtered = text.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\.|(\[\?\(@[^()']*\)\])/gs, (found, filter) =>
    filter ? `'${filter}'` : found,
  );
  return filtered.replace(/\$\{[^{}]*\}|\$\([^()]*\)|[{}[\]()#]/g, (found) =>
    found.length > 1 ? found : String.fromCodePoint(STAND_IN + LITERAL.indexOf(found)),
  );
}

function reveal(text: string): string {
  return text.replace(/[\u{10ff00}-\u{10ff06}]/gu, (found) => LITERAL.charAt((found.codePointAt(0) ?? 0) - STAND_IN));
}

function onlyCommand(script: ParsedScript): Command {
  const [error] = script.errors ?? [];
  if (error)
    throw new OpsbeltError("invalid", `The command cannot be split into words: ${error.message}. Check its quotes.`);
  const [first, second] = script.commands;
  if (!first || second || first.background || first.command.type === "AndOr") {
    throw refusal("chains commands (with ;, &, &&, || or a new line)", `${USE_SHELL}, or make one call for each.`);
  }
  if (first.command.type !== "Command") throw refusal("has a pipe (|)", FILTER);
  const [redirect] = first.command.redirects;
  if (redirect)
    throw refusal(`has a redirection (${redirect.operator})`, `${FILTER} Quote the character if it is text.`);
  return first.command;
}

function refuseExpansion(part: WordPart): void {
  const advice = `${USE_SHELL}, or write the value itself. Put it in single quotes if it is text.`;
  const text = clip(reveal(part.text), 60);
  if (part.type === "SimpleExpansion" || part.type === "ParameterExpansion")
    throw refusal(`has a variable (${text})`, advice);
  if (part.type.endsWith("Expansion") || part.type === "ProcessSubstitution")
    throw refusal(`has a substitution (${text})`, advice);
  if ("parts" in part) for (const inner of part.parts ?? []) refuseExpansion(inner);
}

function refusal(what: string, advice: string): OpsbeltError {
  return new OpsbeltError("invalid", `The command ${what}. ${advice}`);
}
