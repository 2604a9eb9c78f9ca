import { isSecretValue, type Secrecy } from "./names.ts";
import { before, type Follower, type Mark, matchAt, type Rule } from "./rule.ts";

/** A quote that never closes takes no more lines than this with it. */
const LONGEST_QUOTE = 100;
const ENTRY = /^[+-]?\s*(?:- +)?["']?[\w./-]{1,253}["']? ?[:=](?:\s+|$)/;

/** The column where a line's content starts, past list and diff marks. */
export function indentOf(line: string): number {
  return /^(?:\+|-(?!--))?\s*(?:- +)?/.exec(line)?.[0].length ?? 0;
}

/** Marks the value that starts at a column, without its quotes and trailing comma. */
export function markScalar(line: string, from: number, mark: Mark, accept: (value: string) => boolean): void {
  const rest = line.slice(from).trimEnd();
  const inside = /^(["'])(.*)\1,?$/.exec(rest)?.[2];
  const start = inside === undefined ? from : from + 1;
  if (accept(inside ?? rest)) mark(start, start + (inside ?? rest).length);
}

/** The lines under a YAML key: all of a block scalar, else those that are values and not further keys. */
export function blockValue(indent: number, isScalar: boolean, secrecy: Secrecy): Follower {
  return (line, mark) => {
    if (line.trim() === "") return isScalar;
    if (indentOf(line) <= indent || (!isScalar && ENTRY.test(line))) return false;
    markScalar(
      line,
      indentOf(line),
      mark,
      (value) => isScalar || (!value.includes(" ") && isSecretValue(value, secrecy)),
    );
    return true;
  };
}

export function quotedRest(quote: string): Follower {
  let lines = 0;
  return (line, mark) => {
    const end = line.indexOf(quote);
    mark(0, end < 0 ? line.length : end);
    return end < 0 && ++lines < LONGEST_QUOTE;
  };
}

/** kubectl prints a Secret's `data` before its `kind`, so the values themselves have to tell. */
export function isEncodedSecret(value: string): boolean {
  // A value too long to wait for is judged before its end has come.
  if ((value.length % 4 !== 0 && value.length < 1_000) || !/^[A-Za-z\d+/]+={0,2}$/.test(value)) return false;
  if (value.endsWith("=") || /^[ -~\n]+$/.test(Buffer.from(value.slice(0, 400), "base64").toString("latin1")))
    return true;
  return (
    value.length >= 8 &&
    /[a-z]/.test(value) &&
    /.[A-Z]/.test(value) &&
    !/^\/?(?:[A-Z]?[a-z]{2,}\/?)+$/.test(value.slice(0, 24))
  );
}

function dataEntries(indent: number, accept: (value: string) => boolean): Follower {
  let entryIndent: number | undefined;
  return (line, mark) => {
    if (line.trim() === "") return true;
    const own = indentOf(line);
    if (own <= indent) return false;
    entryIndent ??= own;
    const from = own > entryIndent ? own : (ENTRY.exec(line)?.[0].length ?? own);
    markScalar(line, from, mark, (value) => !/^(?:[|>][+-]?|[[{]|)$/.test(value) && accept(value));
    return true;
  };
}

const everything = (): boolean => true;

/** The rest of a manifest that has said `kind: Secret`. */
function secretManifest(indent: number): Follower {
  let entries: Follower | undefined;
  return (line, mark) => {
    if (entries?.(line, mark)) return true;
    const own = indentOf(line);
    const key = own === indent ? line.slice(own).trimEnd() : "";
    entries = /^"?data"?:(?: \{)?$/.test(key) ? dataEntries(indent, everything) : undefined;
    const isNextItem = own === indent && line.slice(0, own).endsWith("- ");
    return (
      line.trim() === "" || !(own < indent || isNextItem || /^(?:---|"?kind"?:)/.test(key) || line.startsWith("---"))
    );
  };
}

const INLINE_DATA = /data\\*"?: ?(?:\{|map\[)/iy;
const INLINE_ENTRY =
  /[ ,]*\\*"?[\w.-]+\\*"?: ?(?:"([^"\\\n]*(?:\\.[^"\\\n]*)*)"|\\+"([^"\\\n]*)\\+"|([^\s,"{}[\]]+))/dy;

export const secretDataRule: Rule = {
  triggers: ["data:", 'data"', "data\\", "kind:", 'kind"'],
  inspect({ text, at, mark, follow }) {
    const lead = before(text, at);
    const key = /^([\s+-]*)"?(string)?$/.exec(lead);
    const indent = key?.[1]?.length ?? 0;
    if (matchAt(/kind"?: ["']?Secret\b/y, text, at)) return key ? follow(secretManifest(indent)) : undefined;
    const isPlain = lead.endsWith("string");
    if (matchAt(/data"?:(?: \{)?[ \t]*\r?\n/iy, text, at)) {
      return key ? follow(dataEntries(indent, isPlain ? everything : isEncodedSecret)) : undefined;
    }
    const opening = matchAt(INLINE_DATA, text, at)?.[0];
    if (opening === undefined || (!isPlain && /\w$/.test(lead))) return;
    const values: [number, number][] = [];
    let end = at + opening.length;
    for (let entry = matchAt(INLINE_ENTRY, text, end); entry; entry = matchAt(INLINE_ENTRY, text, end)) {
      // Unbalanced quotes could chain one map to the next, and each would then be read to the end of the line.
      if (values.length > 0 && /data\\*"?: ?(?:\{|map\[)(?!\\)/i.test(entry[0])) break;
      values.push(...(entry.indices?.slice(1).filter((range) => range !== undefined) ?? []));
      end += entry[0].length;
    }
    const isSecret = isPlain || /kind\\*"?: ?\\*"?Secret\b/.test(lead + (matchAt(/.{0,40}/y, text, end)?.[0] ?? ""));
    for (const [from, to] of values) if (isSecret || isEncodedSecret(text.slice(from, to))) mark(from, to);
  },
};

/** A key's lines may carry a prefix, such as a log's or a diff's, and sit inside quotes. */
function keyBody(): Follower {
  let shortLines = 0;
  return (line, mark) => {
    if (line.includes("-----BEGIN")) return false;
    const end = line.indexOf("-----END");
    const body = (end < 0 ? line : line.slice(0, end)).slice(0, 20_000).trimEnd();
    if (/^[\s+>-]*$|\b(?:Proc-Type|DEK-Info|Version|Comment): /.test(body)) return end < 0;
    const run = /(?<![A-Za-z\d+/=])([A-Za-z\d+/=_-]+)(?:\\n)?["', +\\]{0,4}$/.exec(
      body.replace(/[_-]/g, (sign, at) => (at < 8 ? " " : sign)),
    );
    if (!run?.[1]) return false;
    // Only a key's last line is short. After a header that has no body, words are not taken for one.
    if (
      run[1].length < 16 &&
      (++shortLines > 2 || (/[a-z] $/i.test(body.slice(0, run.index)) && !run[1].endsWith("=")))
    )
      return false;
    mark(run.index, run.index + run[1].length);
    return end < 0;
  };
}

const KEY_ON_ONE_LINE = /(?:[A-Za-z\d+/=\\ :,]+|-(?!-))*/y;
const BODY_WITHIN = 300;

export const privateKeyRule: Rule = {
  triggers: ["private key", "private-lines"],
  inspect({ text, at, mark, follow }) {
    const header = matchAt(
      /(?<=BEGIN [A-Z\d ]{0,20})PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+/y,
      text,
      at,
    )?.[0];
    if (header === undefined) return;
    const from = at + header.length;
    const start = matchAt(KEY_ON_ONE_LINE, text.slice(from, from + BODY_WITHIN), 0)?.[0] ?? "";
    const hasBody = /[A-Za-z\d+/]{16}/.test(start);
    const sameLine = hasBody ? (matchAt(KEY_ON_ONE_LINE, text, from)?.[0] ?? "") : start;
    if (hasBody) mark(from, from + sameLine.length);
    if (!text.startsWith("-----END", from + sameLine.length)) follow(keyBody());
  },
};
