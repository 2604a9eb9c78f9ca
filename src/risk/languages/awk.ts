import { isUnknown } from "../value.ts";

export interface AwkEffects {
  /** What it does that is more than printing, if anything. */
  harm: string | undefined;
  /** Files that it writes, and commands that it runs, where they are plain strings. */
  writes: string[];
  commands: string[];
  readsEnvironment: boolean;
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|#.*|\\\n|[A-Za-z_]\w*|[\d.]+|\|\||>=|>>|\+\+|--|[ \t]+|[^ \t]/y;
const REGEX = /\/(?:\\.|\[\^?\]?(?:\[:\w+:\]|\\.|\[(?!:\w+:\])|[^[\]\\\n]){0,200}\]|[^/\\\n[])*\//y;
const ENDS_VALUE = /^([\w.]+|".*"|[)\]$]|\+\+|--|\/.+)$/s;
const KEYWORD = /^(print|printf|return|else|in|do|case|exit)$/;

function tokens(program: string): string[] {
  const found: string[] = [];
  const openers: string[] = [];
  // A slash after a value divides. Anywhere else, as after the condition of an `if`, it starts a regular expression.
  let afterValue = false;
  for (let at = 0; at < program.length;) {
    const pattern: RegExp = program[at] === "/" && !afterValue ? REGEX : TOKEN;
    pattern.lastIndex = at;
    const token = pattern.exec(program)?.[0];
    // What cannot be read is reported as an open quote is.
    if (token === undefined || token === '"') return [...found, '"'];
    at += token.length;
    if (/^([ \t#]|\\\n)/.test(token)) continue;
    if (token === "(") openers.push(found.at(-1) ?? "");
    afterValue =
      token === ")" ? !/^(if|while|for)$/.test(openers.pop() ?? "") : ENDS_VALUE.test(token) && !KEYWORD.test(token);
    found.push(token);
  }
  return found;
}

/** Reads an awk program. `>` compares, except at the top level of a print statement. */
export function readAwk(program: string): AwkEffects {
  const effects: AwkEffects = { harm: undefined, writes: [], commands: [], readsEnvironment: false };
  if (isUnknown(program)) effects.harm = "has a program that is partly known only when it runs";
  // awks differ on where some regular expressions end, so these words count wherever they stand.
  if (/\bsystem\s*\((?![\w|]*\)\??[\w ]*\/)|@(load|include)/.test(program)) effects.harm = "runs other programs";
  const all = tokens(program);
  const stringAt = (index: number): string[] =>
    /^".+"$/.test(all[index] ?? "") ? [all[index]?.slice(1, -1).replace(/\\(.)/g, "$1") ?? ""] : [];
  let depth = 0;
  let printDepth: number | undefined;
  for (const [index, token] of all.entries()) {
    if (token === "(" || token === "[") depth++;
    else if (token === ")" || token === "]") depth--;
    else if (token === "print" || token === "printf") printDepth = depth;
    else if (token === ";" || token === "}" || (token === "\n" && !/^(,|&|\|\||[?:])$/.test(all[index - 1] ?? "")))
      printDepth = undefined;
    else if (token === "system") {
      effects.harm = "runs other programs";
      effects.commands.push(...stringAt(index + 2));
    } else if (token === "ENVIRON") effects.readsEnvironment = true;
    else if (token === "|") {
      const sorts = /^"sort[\w ,-]*"$/.test(all[index + 1] ?? "") && /^[;}\n]$/.test(all[index + 2] ?? ";");
      if (!sorts) effects.harm = "pipes to or from another program";
      effects.commands.push(...stringAt(all[index + 1] === "getline" ? index - 1 : index + 1));
    } else if ((token === ">" || token === ">>") && printDepth === depth) {
      const [file] = stringAt(index + 1);
      if (file !== undefined && /^[;}\n]$/.test(all[index + 2] ?? ";")) effects.writes.push(file);
      else effects.harm = "writes to files whose names it works out as it runs";
    } else if (token === "getline" && /^[^;}\n]*</.test(all.slice(index + 1, index + 8).join("")))
      effects.harm = "reads files of its own choosing";
    else if (/^(ARGV|SYMTAB|@|"|extension)$/.test(token)) effects.harm = "has a program that cannot be followed";
  }
  return effects;
}
