import { ClientCall } from "./client.ts";
import type { Span } from "./finder.ts";
import { isNoWord, isSecretValue, looksGenerated, secrecyOf } from "./names.ts";

const LOOK_BACK = 300;
/** The start of a text that no shell, however often it reads it, takes for more than part of one word. */
const LITERAL = /^(?:[^\s;&|<>()`'"\\${}]+|\$(?![({]))*/;
/** Where a password may have ended and something else begun: a path, an SQL comment, or the next of a list. */
const TURN = /\*?\/|,/;
/** The same in a generated value, which can hold slashes of its own. */
const TURN_IN_GENERATED = /\*\/|(?<=^[.~]{1,2})\/|\/(?=[a-z]+(?:\/|$)|[^/]{0,99}\.)/;

/** Text is handed to something that runs it, so any word may end up as code. */
const RUNS_TEXT = [
  /(?:\||<<)[^\n|<]{0,200}\b(?:(?:ba|da|k|z)?sh|xargs|at|crontab)(?![\w./-])/,
  /sh\b[^\n;&|]{0,40}<[<(]/,
  /\b(?:eval|(?:perl|ruby) -\w{0,9}e)\b/,
  /\$\{?[@*!]/,
  // A variable in a program's place.
  /(?:[;&|(\n`]|\b(?:exec|sudo|env|command|then|do)|sh -c)[ "']{0,9}\$\{?\w/,
];
const WORD_START = /(?:^|[\s<>|;&(])["']*$/;
const FLAG = /(?<!\S)(\S+) -[\w.-]+ ["']?$/;
/** After anything else, such as another flag or an empty word, what looks like a flag may itself be a value. */
const BEFORE_FLAG = /^(?:["']?[\w./]|--[\w.-]+=)[^<>\\]*$/;
/** These ask for the password, so the word after the flag is an operand. */
const PROMPTING_FLAG = /\b(?:psql|pg_\w+|mysql\w*|mariadb)\b[^;&|]* --password ["']?$/;
/** The name that starts a line of YAML, JSON or INI. */
const LABEL = /^ ?(?:- )?("?)([\w.-]+)\1(:| =) (?:(?:Bearer|Basic|[Tt]oken) )?["']?$/;
/** A name in a header, in a JSON body or in an echoed text. */
const INNER_LABEL = /^(?:(?:curl|wget) [^;&|`(]*["']|(?:echo|printf) [^;&|`(]*?)[\w.-]+"?: (?:\w+ )?["']?$/;
const SQL_PASSWORD = /\b(?:identified (?:with \w+ )?by|(?:user|role) \S+ (?:\w+ ){0,3}password) '$/i;
const PASSWORD_OPERAND = /^(?:sudo )?(?:htpasswd|rabbitmqctl|redis-cli) [^;&|`(<>]*$/;
const LOGIN_PIPE = /^["']? ?\| ?(?:sudo )?(?:chpasswd|(?:docker|podman|helm registry) login)\b/;
/** A name that is read, unless as a password: `$TOKEN` or `token(…)`, but not `Bearer $TOKEN` or `TOKEN=`. */
const USE = /(?<![\w.-])(?<!(?:Bearer |--password=|--token=| -p)"?\$\{?)\w+(?![\w=])/g;

/**
 * Narrows the secrets found in a command to what can be masked without hiding anything that runs.
 * Where a word could be a program, an operand or code, it is masked only if it is no word that a reader would know.
 */
export function maskableIn(command: string, spans: readonly Span[]): Span[] {
  if (spans.length === 0) return [];
  const client = new ClientCall(command);
  const runsText = RUNS_TEXT.some((sign) => sign.test(command));
  const used = new Set(command.match(USE));
  return spans.flatMap((span): Span[] => {
    if (span.known) return [span];
    const lead = leadOf(command, span.start);
    const mayRun = runsText || used.has(/\b(\w+) ?= ?["']?$/.exec(lead)?.[1] ?? "");
    if (!mayRun && client.isWholePassword(span)) return [span];
    const literal = literalOf(command, span, lead);
    const end = span.start + literal.length;
    const isMaskable = isNoWord(literal) || (!mayRun && isData(command, span.start, end, lead));
    return isMaskable && isSecretValue(literal) ? [{ ...span, end }] : [];
  });
}

/** The line before a position, with the lines that it continues. An ellipsis marks one that started too far back. */
function leadOf(command: string, at: number): string {
  const near = (at > LOOK_BACK ? "…" : "") + command.slice(Math.max(0, at - LOOK_BACK), at).replaceAll("\\\n", "");
  return near.slice(near.lastIndexOf("\n") + 1).replace(/[ \t]+/g, " ");
}

function literalOf(command: string, { start, end }: Span, lead: string): string {
  const word = LITERAL.exec(command.slice(start, end))?.[0] ?? "";
  const [literal = ""] = word.split(looksGenerated(word.replaceAll("/", "")) ? TURN_IN_GENERATED : TURN, 1);
  if (!/:\/\/[^\s/]*$/.test(lead)) return literal;
  // In a URL, these end the host, which then starts at an earlier @ than it seems to.
  const endsAtHost = command[start + literal.length] === "@" && !/[/?#]/.test(literal);
  return endsAtHost ? literal : (literal.split(/[@/?#]/, 1)[0] ?? "");
}

/** Whether this part of the command can only be a value. */
function isData(command: string, start: number, end: number, lead: string): boolean {
  if (!WORD_START.test(lead)) return true;
  const beforeFlag = FLAG.exec(lead)?.[1];
  if (beforeFlag !== undefined) return BEFORE_FLAG.test(beforeFlag) && !isOperand(lead);
  const [, , name, separator] = LABEL.exec(lead) ?? [];
  if (name !== undefined) return separator === ":" || secrecyOf(name) !== "no";
  // On a later line, what looks like a program's name may be the end of a quoted word.
  const isFirstLine = start <= LOOK_BACK && !/(?<!\\)\n/.test(command.slice(0, start));
  if (SQL_PASSWORD.test(lead) || (isFirstLine && (INNER_LABEL.test(lead) || PASSWORD_OPERAND.test(lead)))) return true;
  return /\becho (?:-n )?["']?$/.test(lead) && LOGIN_PIPE.test(command.slice(end, end + 40));
}

function isOperand(lead: string): boolean {
  return PROMPTING_FLAG.test(lead) || (lead.includes(" -- ") && !/\b(?:exec|run)\b.* -- \w/.test(lead));
}
