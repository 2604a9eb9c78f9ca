import type { Span } from "./finder.ts";
import { isPath, isSecretValue, looksGenerated } from "./names.ts";
import { before, matchAt } from "./rule.ts";

/** The start of a text that no shell, however often it reads it, takes for more than part of one word. */
const LITERAL = /^(?:[^\s;&|<>()`'"\\${}]|\$(?![({]))*/;
/** A word that a shell reads in one way only: it has no expansion, escape or operator. */
const PLAIN_WORD = / *((?:[\w@%+=:,./-]|'[^'\n]*'|"[^"$`\\\n]*")+)(?=[\s;&|]|$)/y;
/** Programs that take a password as data, and hand no argument to a shell. */
const CLIENT =
  /^(?:mysql|mysqldump|mysqladmin|mariadb|psql|pg_dump|pg_restore|redis-cli|mongosh|mongodump|curl|ldapsearch|sqlcmd)$/;
/** What stands in a word before a password: a variable, a flag, a user, or the start of a URL. */
const PASSWORD_LEAD = /^(?:[A-Z_]+=|-p|--[a-z-]+=)?["'](?:[\w.@-]+:|[a-z+]+:\/\/[\w.-]*:)?$/;
const TAKES_CODE = /^-(?:[a-zA-Z]*[ecqQ]|-execute|-command|-eval|-init-command)$/;
/** A variable in a program's place, as in `TOKEN=reboot; $TOKEN`. */
const RUN_VARIABLE = /(?:[;&|(\n`]|\b(?:eval|exec|sudo|env|command|then|do)|-c)[ "']{0,9}\$\{?(\w+)/g;

interface Word {
  text: string;
  start: number;
}

/** Narrows the secrets found in a command to what can be masked without hiding anything that runs. */
export function maskableIn(command: string, spans: readonly Span[]): Span[] {
  const words = clientWords(command);
  const run = new Set([...command.matchAll(RUN_VARIABLE)].map(([, name]) => name));
  return spans.flatMap((span): Span[] => {
    if (span.known) return [span];
    const lead = before(command, span.start);
    const variable = /\b(\w+)=["']?$/.exec(lead)?.[1];
    if (isWholePassword(command, words, span) && !(variable && command.includes(variable, span.end))) return [span];
    const literal = LITERAL.exec(command.slice(span.start, span.end))?.[0] ?? "";
    const couldBeProgram = (lead.trim() === "" || run.has(variable)) && !looksGenerated(literal);
    const isPlain = isSecretValue(literal) && !isPath(literal.replace(/[*?]/g, "")) && !couldBeProgram;
    return isPlain ? [{ ...span, end: span.start + literal.length }] : [];
  });
}

/** The plain words that start a command, if it runs a client directly. */
function clientWords(command: string): Word[] {
  const words: Word[] = [];
  const start = command.slice(0, 4_000);
  for (let at = 0, match = matchAt(PLAIN_WORD, start, 0); match; match = matchAt(PLAIN_WORD, start, at)) {
    const [whole, text = ""] = match;
    at += whole.length;
    words.push({ text, start: at - text.length });
  }
  return CLIENT.test(words.find(({ text }) => !/^(?:[A-Z_]+=|sudo$)/.test(text))?.text ?? "") ? words : [];
}

/** Whether the span is all of the password in a quoted argument of a client. */
function isWholePassword(command: string, words: readonly Word[], { start, end }: Span): boolean {
  const index = words.findLastIndex((word) => word.start <= start);
  const word = words[index];
  if (!word || end >= word.start + word.text.length || TAKES_CODE.test(words[index - 1]?.text ?? "")) return false;
  const [lead, password] = [command.slice(word.start, start), command.slice(start, end)];
  if (!PASSWORD_LEAD.test(lead) || /["']/.test(password)) return false;
  // In a URL, these would move the host.
  return lead.includes("://") ? !/[/?#]/.test(password) : end === word.start + word.text.length - 1;
}
