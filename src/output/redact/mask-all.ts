import { MASK } from "./mask.ts";
import { looksGenerated, secrecyOf } from "./names.ts";

const NAME = /^\.?[A-Za-z_][\w./-]{0,99}$/;
const ENTRY = /^(\ufeff?\s*(?:[+-]\s*)?(?:export |declare -x )?)(["']?)([^\s"'=:]+)\2(\s*=\s*|:\s+|:$)(.*)$/s;
const USUAL_NAME = /^(?:user|username|host|hostname|port|database|dbname|region|url|email|name|registry)$/i;
const JSON_PART = /"[^"\\]*(?:\\.?[^"\\]*)*("\s*:|"|$)|[^\s"{}[\],]+/g;
/** Fixed phrases give nothing away, and without them a failed read would look like a masked value. */
const FAILURE =
  /No such file or directory|Permission denied|Is a directory|command not found|\b(?:NotFound|Forbidden|Unauthorized|AccessDenied|ExpiredToken|ResourceNotFound)|Unable to locate credentials|[Cc]onnection refused/;

/** A bare secret can hold `=` or `:` too, so what precedes one counts as a name only if it reads like one. */
export function isName(word: string): boolean {
  return NAME.test(word) && !looksGenerated(word) && (word.match(/\d[A-Za-z]/g)?.length ?? 0) < 2;
}

/** Masks every value in a text of whole lines, and keeps the names. */
export class ValueMasker {
  /** Lines that are indented further belong to a block scalar. */
  #blockIndent = Number.POSITIVE_INFINITY;
  #openQuote: string | undefined;

  mask(text: string): string {
    return text.replace(/[^\r\n\0]+/g, (line) => this.#line(line));
  }

  #line(line: string): string {
    const indent = line.length - line.trimStart().length;
    if (indent === line.length) return line;
    if (this.#openQuote !== undefined || indent > this.#blockIndent) {
      if (line.includes(this.#openQuote ?? "")) this.#openQuote = undefined;
      return line.slice(0, indent) + MASK;
    }
    this.#blockIndent = Number.POSITIVE_INFINITY;
    if (/^(?:---|[[\]{},]{1,4}|\[(?:default|client|profile [\w-]+)\])$/.test(line.trim())) return line;
    if (/^\s*(?:\[?\{\s*)?"[^"]*"\s*:/.test(line)) return line.replace(JSON_PART, maskJsonPart);
    const [, lead = "", , name = "", separator = "", value = ""] = ENTRY.exec(line) ?? [];
    if (!isName(name) || (separator === "=" && !isVariable(name, value))) {
      const failure = FAILURE.exec(line)?.[0];
      return line.slice(0, indent) + (failure ? `${MASK} ${failure}` : MASK);
    }
    if (/^[|>][+-]?$/.test(value)) this.#blockIndent = lead.length;
    else if (/^(?:"[^"]*|'[^']*)$/.test(value)) this.#openQuote = value[0];
    const failure = separator === "=" ? undefined : FAILURE.exec(value)?.[0];
    const shown = /^(?:[|>][+-]?|\{\}?|\[\]?|)$/.test(value) ? value : failure ? `${MASK} ${failure}` : MASK;
    return line.slice(0, line.length - value.length) + shown;
  }
}

function maskJsonPart(part: string, ending: string | undefined): string {
  if (ending === undefined) return MASK;
  if (!ending.endsWith(":")) return `"${MASK}"`;
  return isName(part.slice(1, -ending.length)) ? part : `"${MASK}":`;
}

/** Tells `NAME=value` from padded base64 and from a password with `=` in it. */
function isVariable(name: string, value: string): boolean {
  if (/^=*$/.test(value)) return value === "" && /^[A-Z]+(?:_[A-Z\d]+)+$/.test(name);
  if (/^[A-Z_][A-Z\d]*(?:_+[A-Z\d]+)+$|^[A-Z]+$|^[a-z]+\d?(?:[._-][a-z][a-zA-Z]*\d?)+$/.test(name)) return true;
  return USUAL_NAME.test(name) || (/^[A-Za-z_.-]+$/.test(name) && secrecyOf(name) === "sure");
}
