import { blockValue, quotedRest } from "./blocks.ts";
import { isSecretValue, type Secrecy, secrecyOf } from "./names.ts";
import { type Field, markApart } from "./pairs.ts";
import { before, matchAt, type Rule } from "./rule.ts";

const LONGEST_NAME = 80;
const JUDGED_LENGTH = 500;
const MOST_ITEMS = 200;
/** What joins a name to its value: `=`, `:`, `=>` or `:=`, after the name's closing quote or colour code. */
const SEPARATOR =
  /(?:\\{0,3}["']\]?)?(?:\p{Cc}\[[\d;]*[mK])*(?:[ \t]{0,60}(?:=>|:=|=(?!=[ =])|:(?!:)|：)|%3D)(?:\p{Cc}\[[\d;]*[mK])*[ \t]*/uy;
/** `"name": "DB_PASSWORD", "value": `, and the same in XML attributes or a function's arguments. */
const PAIRED = /\\?["'](?:, ?\\?"(?:parameter|output)?value\\?": ?| value=|, ?(?='))/iy;
/** "cache key 7" and "auth: session opened" fill some logs, and can be passed over at once. */
const SHORT_VALUE = /[ :=]+(?!base64)(?:\w{1,7}|[a-z_]{8,11})(?:[ ,\n]|:(?![A-Za-z]))/y;
/** A call or a lookup in source code: `os.getenv("X")`, `getToken()`, `os.environ["X"]`. */
const CODE =
  /(?:await |new )?[a-z_](?:[A-Za-z_]{1,40}|(?=\.))(?:\.[A-Za-z_]{1,40}){0,5}(?:\((?:[)"']|[a-z_]+[,)][ ;\n])|\[["'])/y;
const QUOTE = /b?(?:""|'')?(\\{0,3}["'])/y;
const BARE_WORD = /(?:[^\s\0"'`\\]+|\\[^\s"'nr]|["'](?=\w))+/y;
const REST_OF_LINE = /[^\r\n\0]*/y;
const SCHEME = /(?:bearer|basic|token|digest|negotiate|ntlm|apikey|splunk|bot|ssws|AWS4-HMAC-SHA256) +/iy;
/** What may stand before a key that starts its line: indentation, list and diff marks, a `grep -n` prefix. */
const LINE_LEAD = /^(?:[\w./-]+:)?(?:\d+[:-])?[\s<>+#*-]*(?:export )?$/;
/** Where one field ends and the next begins, in a query, a connection string or a list. */
const NEXT_FIELD = /[&;,](?=[\w.%-]+[=:]|$)|[;,]?[)\]}]*[;,]?$/;
/** In a connection string, a value runs to the semicolon, spaces and all, or stands in braces. */
const SPACED_SETTING = /\{[^}\r\n]{1,200}\}|[^;"\r\n]{1,200}(?=;[A-Za-z ]{1,40}=)/y;
/** What follows a secret's name in a sentence: "Failed password for root", "using --password via the CLI". */
const NEXT_IN_PROSE = / (?:for|is|to|of|in|not|has|was|and|or|from|via|flag|option|authentication) /y;
/** What follows a flag and is no secret: its description in a usage text, or the name of a build secret. */
const AFTER_FLAG = / {2,80}[A-Z][a-z]+ [a-z]| (?:id|source|src|type)=/y;

/** Values under a name that says they are secret: assignments, JSON, YAML, XML, headers, queries and flags. */
export const assignmentRule: Rule = {
  triggers: "pass pwd secret token key auth cred cookie psk signature sig= salt rootpw bindpw _pw .pw dockerc".split(
    " ",
  ),
  inspect(site) {
    const { text, at } = site;
    let [start, end] = [at, at];
    while (end - at < LONGEST_NAME && isNameCharacter(text.charCodeAt(end))) end++;
    while (at - start < LONGEST_NAME && isNameCharacter(text.charCodeAt(start - 1))) start--;
    const name = text.slice(start, end);
    const secrecy = secrecyOf(name);
    if (secrecy === "no" || (secrecy !== "sure" && matchAt(SHORT_VALUE, text, end))) return;
    const field = { text, mark: site.mark, follow: site.follow, name, start, secrecy };
    if (markApart(field)) return;
    const separator = matchAt(SEPARATOR, text, end)?.[0] ?? matchAt(PAIRED, text, end)?.[0];
    if (separator !== undefined) assigned(field, end + separator.length, separator);
    else if (text[end] === " " || text[end] === "\t") spaced(field, end);
  },
};

function isNameCharacter(code: number): boolean {
  const letter = code | 0x20;
  return (letter >= 97 && letter <= 122) || (code >= 48 && code <= 57) || code === 95 || code === 45 || code === 46;
}

/** A word is judged by its start, or a line of many fields and no spaces would be read once for each field. */
function bareWord(text: string, at: number): string {
  return matchAt(BARE_WORD, text.slice(at, at + JUDGED_LENGTH), 0)?.[0] ?? "";
}

function markValue({ text, mark, secrecy }: Field, at: number, value = ""): void {
  if (!isSecretValue(value, secrecy)) return;
  const mayGoOn = value.length >= JUDGED_LENGTH - 2 && value.length <= JUDGED_LENGTH;
  mark(at, at + Math.max(value.length, mayGoOn ? (matchAt(BARE_WORD, text, at)?.[0].length ?? 0) : 0));
}

function assigned(field: Field, at: number, separator: string): void {
  const { text, name, start, secrecy } = field;
  if (separator.startsWith("',") && !/^[A-Z_]+$/.test(name)) return;
  const ending = secrecy === "sure" ? matchAt(/("""|''')(?!.{0,500}\1)|<<[-~]?([A-Z]+)\r?\n/y, text, at) : null;
  if (ending) field.follow(quotedRest(ending[1] ?? ending[2] ?? ""));
  if (ending?.[2] || quoted(field, at)) return;
  const lead = before(text, start);
  const colon = separator.includes(":");
  const word = bareWord(text, at);
  if (word.startsWith("#") && separator.endsWith(" ") && text[at + 1] === " ") return;
  if (matchAt(CODE, text, at) || (/\b(?:const|let|var) $/.test(lead) && /^[A-Za-z_./]+(?:$|[(;^[])/.test(word))) return;
  if (isAboutSecrets(field, lead, word)) return;
  const quotedName = /^\\*["']/.test(separator);
  const isScalar = /^[|>][+-]?\d?$/.test(word);
  if (text[at] === "[" && matchAt(/\[ ?\\?["']/y, text, at)) listItems(field, at + 1);
  else if (word === "" || word === "[" || (isScalar && secrecy === "sure")) {
    if ((colon || word === "[") && /^[\s+{-]*["']?$/.test(lead))
      field.follow(blockValue(lead.length, isScalar, secrecy));
  } else if (/^[[{]/.test(word) && colon) return;
  else if (/(?:authorization|cookie)$/i.test(name)) header(field, at, lead);
  else if (quotedName) markValue(field, at, word.replace(/[,}\]].*/, ""));
  else if (colon && isProse(field, lead, at, word, separator)) return;
  else if (separator !== "=" && LINE_LEAD.test(lead) && !name.startsWith("-"))
    markValue(field, at, restOfLine(text, at));
  else if (/^\$?\{\{|^\((?:sensitive|known)/.test(word)) return;
  else if (separator === "=" && /(?:^\s*|[[,=] ?)"$/.test(lead) && /^[A-Z\d_]+$/.test(name))
    markValue(field, at, matchAt(/(?:[^"\\\r\n]|\\[^nr]){1,400}(?="(?:[,\] \r\n]|$))/y, text, at)?.[0] ?? word);
  else if (separator === "=" && /\w;$/.test(lead) && matchAt(SPACED_SETTING, text, at))
    markValue(field, at, matchAt(SPACED_SETTING, text, at)?.[0]);
  else if (/^(?:export )?$/.test(lead))
    markValue(field, at, /[A-Z.]/.test(name) ? wholeAssignment(text, at, word) : word);
  else
    markValue(
      field,
      at,
      word.slice(0, word.startsWith("$") ? undefined : word.search(/[?&]$/.test(lead) ? /&|$/ : NEXT_FIELD)),
    );
}

function listItems(field: Field, from: number): void {
  const item = /,? ?\\?["'][^"'\\\n]*/y;
  for (let at = from, left = MOST_ITEMS; left > 0; left--) {
    const whole = matchAt(item, field.text, at)?.[0];
    if (whole === undefined) return;
    quoted(field, at + whole.search(/[\\"']/));
    at += whole.length + (field.text[at + whole.length] === "\\" ? 2 : 1);
  }
}

/** Source code, usage texts and package lists name secrets, and hold none. */
function isAboutSecrets({ name }: Field, lead: string, word: string): boolean {
  const value = word.replace(/[,;)]+$/, "");
  const isPassedOn = /^(?:self|this)\./.test(name) || (/[(,] ?$/.test(lead) && value !== word);
  if (isPassedOn && /^[A-Za-z_]+$/.test(value) && secrecyOf(value) === "sure") return true;
  if (name.startsWith("--") && value === name.slice(2).toUpperCase()) return true;
  if (name === "pass" && /^\d{1,4}$/.test(value)) return true;
  return /\bunexpected $/i.test(lead) || /^[A-Z][a-z]+[A-Za-z]*\{[\da-f]{6,8}$/.test(value);
}

function restOfLine(text: string, at: number): string {
  return (matchAt(REST_OF_LINE, text, at)?.[0] ?? "").replace(/\s#.*/, "").trimEnd();
}

/** `env` prints values unquoted, spaces and all. A line of several fields is another matter. */
function wholeAssignment(text: string, at: number, word: string): string {
  const rest = restOfLine(text, at);
  return /\s\S*[=/]|\s-|\\$/.test(rest.slice(0, 500)) ? word : rest;
}

/** "cannot get token: connection refused", "/etc/passwd: Permission denied", "arn:aws:…:secret:name". */
function isProse({ text, name }: Field, lead: string, at: number, word: string, separator: string): boolean {
  if (name === "PASS" || (/\/$/.test(lead) && !name.startsWith("_"))) return true;
  if (separator === ":") return /[:/]$/.test(lead) || /^\d+(?:$|[:/])/.test(word) || word.includes("@");
  if (LINE_LEAD.test(lead) && name !== "passwd") return false;
  return /^[A-Z]?[a-z]+[:,]?$/.test(word) && matchAt(/ (?![\w.-]+=)["{\w]/y, text, at + word.length) !== null;
}

function header(field: Field, at: number, lead: string): void {
  const from = at + (matchAt(SCHEME, field.text, at)?.[0].length ?? 0);
  const isList = /cookie$/i.test(field.name) || matchAt(/\w+=[^=\s]/y, field.text, from) !== null;
  if (!isList && from === at && isProse(field, lead, at, bareWord(field.text, at), ": ")) return;
  const list = /["']$/.test(lead) ? /[^\r\n"'\\]+/y : /[^\r\n]+/y;
  markValue(field, from, matchAt(isList ? list : BARE_WORD, field.text, from)?.[0]);
}

function insideOf(quote: string, secrecy: Secrecy): RegExp {
  if (quote === '"') return /(?:[^"\\\r\n]+|\\.)*/y;
  if (quote === "'") return /(?:[^'\r\n]+|'')*/y;
  // Under a vague name, a value with a backslash is no secret, so there is no need to read past one.
  return secrecy === "sure" ? /(?:(?!\\{1,9}["'](?![\w\\]))[^\r\n])*/y : /[^\\\r\n]*/y;
}

/** Marks the inside of a quoted value. False when there is no quote at that place. */
function quoted(field: Field, at: number): boolean {
  const { text } = field;
  const [opening, quote] = matchAt(QUOTE, text, at) ?? [];
  if (opening === undefined || quote === undefined) return false;
  let from = at + opening.length;
  const inside = insideOf(quote, field.secrecy);
  if (/authorization$/i.test(field.name)) from += matchAt(SCHEME, text, from)?.[0].length ?? 0;
  const value = matchAt(inside, text, from)?.[0] ?? "";
  const end = from + value.length;
  const closed = text.startsWith(quote, end);
  // In `grep "password=" file`, the quote closes a string and opens none.
  if (text[field.start - 1] === quote && /^[=:] ?$/.test(text.slice(field.start + field.name.length, at))) return true;
  markValue(field, from, value);
  if (!closed && field.secrecy === "sure" && LINE_LEAD.test(before(text, field.start))) field.follow(quotedRest(quote));
  // A Terraform plan shows the old value and the new.
  if (closed && text.startsWith(' -> "', end + 1)) markValue(field, end + 6, matchAt(inside, text, end + 6)?.[0]);
  return true;
}

/** A name and a value with only space between them: a flag, SQL, or a directive in a configuration file. */
function spaced(field: Field, end: number): void {
  const { text, name } = field;
  const isFlag = name.startsWith("-") && !name.startsWith("--no-");
  // Most are prose, "Failed password for root", and need no closer look.
  if ((!isFlag && field.secrecy !== "sure") || matchAt(NEXT_IN_PROSE, text, end)) return;
  if (isFlag && matchAt(AFTER_FLAG, text, end)) return;
  const at = end + (matchAt(/[ \t]+/y, text, end)?.[0].length ?? 0);
  const lead = before(text, field.start);
  const isDirective =
    /^(?:requirepass|masterauth|rootpw|bindpw|auth_pass|insecure-password)$/.test(name) ||
    /(?:(?<!\S)login \S*[^\s:]|^ENV|\bconfigure set|_header|Header set) +$|^\s*set \$$/.test(lead);
  if (isFlag || isDirective || (/^password$/i.test(name) && text[at] === "'")) {
    if (!quoted(field, at) && !/[-<>|&;]/.test(text[at] ?? "")) markValue(field, at, bareWord(text, at));
  } else if (lead.trim() === "" && /password$/.test(name)) {
    markValue(field, at, matchAt(/\S+(?=[ \t]*(?:[\r\n]|$))/y, text, at)?.[0]);
  }
}
