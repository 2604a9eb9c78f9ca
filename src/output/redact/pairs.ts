import { blockValue, indentOf, markScalar } from "./blocks.ts";
import { isSecretValue, type Secrecy } from "./names.ts";
import { before, type Follower, groupOf, matchAt, type Rule, type Site } from "./rule.ts";

/** A name that says something about a secret, and its place. */
export interface Field extends Omit<Site, "at"> {
  name: string;
  /** Where the name starts. */
  start: number;
  secrecy: Secrecy;
}

const VALUE_KEY = /^[\s+-]*"?(?:(?:parameter|output|option_?)?value|default)"? *[:=] */i;
/** Keys that may stand between a name and its value. */
const BETWEEN = /^\s*(?:"?(?:type|description|sensitive)"? *[:=]|<description>)/i;
/** An XML element's text, from the end of its name or of an attribute's value. */
const ELEMENT_TEXT = /"?(?: [\w:]+="[^"<\n]*"){0,5}>(?:<!\[CDATA\[(.{1,2000}?)\]\]>|([^<\r\n]*)<\/|[ \t]*\r?\n)/dy;
const INLINE_VALUE = /(?:<\/\w+>\s?<value>|["']?, value: ["']?)([^<"'}\n]+)/dy;
/** Under a vague name only a single word can be secret, so no more is read. */
const INLINE_WORD = /(?:<\/\w+>\s?<value>|["']?, value: ["']?)([^<"'}\s]+)/dy;

/** The `value:` that follows `name: DB_PASSWORD`, as in a pod's environment. */
function pairedValue(secrecy: Secrecy): Follower {
  let block: Follower | undefined;
  return (line, mark) => {
    if (block) return block(line, mark);
    const [, tag = "", inside = ""] = /^(\s*<value>)([^<]*)/.exec(line) ?? [];
    if (isSecretValue(inside, secrecy)) mark(tag.length, tag.length + inside.length);
    const key = VALUE_KEY.exec(line)?.[0];
    if (key === undefined) return BETWEEN.test(line);
    const opening = /^(?:[|>][+-]?|\[)$/.exec(line.slice(key.length))?.[0];
    if (opening) block = blockValue(indentOf(line), opening !== "[", secrecy);
    else if (!line.endsWith("{")) markScalar(line, key.length, mark, (value) => isSecretValue(value, secrecy));
    return block !== undefined;
  };
}

/** A line that holds one value and nothing else: an item of a list of arguments, or an element's text. */
function loneValue(secrecy: Secrecy): Follower {
  return (line, mark) => {
    markScalar(line, indentOf(line), mark, (value) => !/^[-<\]]|: |:$/.test(value) && isSecretValue(value, secrecy));
    return false;
  };
}

/** `kubectl describe configmap` puts a rule under each name, and then its value. */
function underlinedValue(secrecy: Secrecy): Follower {
  let isUnderlined = false;
  return (line, mark) => {
    if (isUnderlined) return loneValue(secrecy)(line, mark);
    isUnderlined = line === "----";
    return isUnderlined;
  };
}

/** Redis answers CONFIG GET with a name and its value on alternate lines. */
function nextReply(): Follower {
  return (line, mark) => {
    markScalar(line, /^ *\d+\) /.exec(line)?.[0].length ?? 0, mark, isSecretValue);
    return false;
  };
}

/** Finds a value that stands apart from its name. False when the name is in no such place. */
export function markApart({ text, name, start, secrecy, mark, follow }: Field): boolean {
  const end = start + name.length;
  const markGroup = (match: RegExpExecArray | null, offset = 0): boolean => {
    const [from, to] = groupOf(match);
    if (isSecretValue(text.slice(offset + from, offset + to), secrecy)) mark(offset + from, offset + to);
    return to > from;
  };
  if (matchAt(/(?:": | =|"? )\{[ \t]*\r?\n/y, text, end)) {
    follow(pairedValue(secrecy));
    return true;
  }
  if (text[end] === " " && text[end + 1] !== "|" && !/[<:]/.test(text[start - 1] ?? "")) return false;
  if (matchAt(/:\r?\n/y, text, end) && before(text, start) === "") follow(underlinedValue(secrecy));
  if (matchAt(/"?[:=]/y, text, end)) return false;
  const lead = before(text, start);
  if (/^(?: *\d+\) ")?$/.test(lead) && matchAt(/(?:requirepass|masterauth)"?\r?\n/y, text, start)) follow(nextReply());
  if (/^--(?!no-)/.test(name)) {
    if (/^\s*(?:- )?["']?$/.test(lead) && lead !== "" && matchAt(/["']?,?\r?\n/y, text, end)) {
      follow(loneValue(secrecy));
    }
    return markGroup(matchAt(/\\?["'], ?\\?["']([^"'\\\n-][^"'\\\n]*)/dy, text, end));
  }
  if (/<(?:\w+:)?$| (?:name|key)="$/.test(lead)) {
    const element = matchAt(ELEMENT_TEXT, text, end);
    if (element?.[0].endsWith("\n")) follow(loneValue(secrecy));
    return markGroup(element);
  }
  if (/^\| +$/.test(lead)) return markGroup(matchAt(/ +\| +([^\s|]+) +\|\r?(?:\n|$)/dy, text, end));
  if (!/(?:name|key)(?:\\?"?: *\\?["']?|>| += ")[\w/.-]*$/i.test(lead)) return false;
  if (markGroup(matchAt(secrecy === "sure" ? INLINE_VALUE : INLINE_WORD, text, end))) return true;
  const valueFirst = /\{"value": ?"((?:[^"\\]|\\.)+)", ?"\w+": ?"$/di.exec(lead);
  if (!markGroup(valueFirst, start - lead.length)) follow(pairedValue(secrecy));
  return false;
}

const DECLARED_VALUE = /(?:sensitive": ?true, ?"type": ?"string"|SecureString"), ?"[Vv]alue": ?"((?:[^"\\\n]+|\\.)*)/dy;

/** Terraform and AWS's parameter store say which values are secret, whatever their names. */
export const sensitiveRule: Rule = {
  triggers: ['sensitive"', 'securestring"'],
  inspect({ text, at, mark, follow }) {
    if (matchAt(/(?:sensitive": true|SecureString"),\r?\n/y, text, at)) follow(pairedValue("sure"));
    const [from, to] = groupOf(matchAt(DECLARED_VALUE, text, at));
    mark(from, to);
  },
};
