import { locate } from "../paths/resolve.ts";
import { remove, write } from "../paths/write.ts";
import type { Call } from "../program/call.ts";
import { harmless, reads } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { asGlob, brief, couldBeFlag, EVERY, SOME, STAR, UNKNOWN, WORDS } from "../value.ts";

const SELECTS =
  /^-(i?name|i?lname|i?path|i?wholename|i?regex|[acm](time|min|newer)|newer\w*|size|perm|user|group|[ug]id|inum|links|samefile|used|fstype|context)$/;
const SELECTS_ALONE = /^-(empty|nouser|nogroup|executable|false|prune|quit)$/;
const TAKES_VALUE = /^-(x?type|maxdepth|mindepth|printf|regextype|D)$/;
const ALONE =
  /^(-([HLPao]|O\d|and|or|not|print0?|ls|depth|xdev|mount|follow|daystart|noleaf|true|readable|writable|(no)?warn|(no)?ignore_readdir_race)|[()!,])$/;
const RUNS = /^-(exec|ok)(dir)?$/;

/** What the tests read so far let through. */
class Selection {
  private names: string[] = [];
  private narrowed = false;
  private negated = false;
  isShallow = false;

  test(name: string, value: string, negated: boolean): void {
    const isEverything = /name$|path$/.test(name) && /^(\*|\*\.\*|\/\*)$/.test(value);
    if (/^-i?(name|path|wholename)$/.test(name) && !negated && !isEverything)
      this.names.push(asGlob(value).replace(/^.*\//, ""));
    // Leaving out a few names still takes nearly everything.
    if (!isEverything && !(negated && /name$|path$/.test(name))) this.narrowed = true;
    this.negated ||= negated;
  }

  paths(roots: string[]): string[] {
    const names = this.names.length > 0 && !this.negated ? this.names : [...this.names, STAR];
    const middle = this.isShallow ? "" : `${SOME}/`;
    return roots.flatMap((root) =>
      this.narrowed
        ? names.map((name) => `${root}/${name === STAR ? `${SOME}/` : middle}${name}`)
        : [`${root}/${EVERY}`],
    );
  }
}

function runAction(call: Call, command: string[], paths: string[]): void {
  for (const path of paths) {
    call.run(
      command.map((word) => word.replaceAll("{}", () => path)),
      { own: call.args.slice(0, call.args.indexOf(command[0] ?? "")), stdin: undefined },
    );
  }
}

const find: Rule = (call) => {
  const { args } = call;
  let index = args.findIndex((word) => !/^-([HLP]|O\d)$/.test(word));
  const roots: string[] = [];
  while (index >= 0 && index < args.length && !/^[-(!]/.test(args[index] ?? "")) roots.push(args[index++] ?? "");
  if (roots.length === 0) roots.push(".");
  if (roots.some(couldBeFlag) || args.some((word) => word.includes(WORDS))) {
    call.note("high", "has a word that is known only when it runs, and could be an action such as -delete");
  }

  const selection = new Selection();
  let printsPaths = true;
  while (index >= 0 && index < args.length) {
    const negated = /^(!|-not)$/.test(args[index - 1] ?? "");
    const word = args[index++] ?? "";
    const value = args[index] ?? "";
    if (SELECTS.test(word)) selection.test(word, args[index++] ?? "", negated);
    else if (SELECTS_ALONE.test(word) || (/^-x?type$/.test(word) && /^[lsp]$/.test(value) && ++index))
      selection.test(word, "", false);
    else if (TAKES_VALUE.test(word)) {
      if (word === "-maxdepth") selection.isShallow = value === "1";
      printsPaths &&= word !== "-printf";
      index++;
    } else if (word === "-delete") {
      for (const path of selection.paths(roots)) remove(call, path, false);
    } else if (RUNS.test(word)) {
      const end = args.findIndex((each, at) => at > index && (each === ";" || (each === "+" && args[at - 1] === "{}")));
      const command = args.slice(index, end < 0 ? undefined : end);
      const paths = selection.paths(roots).map((path) => (word.endsWith("dir") ? locate(call.frame, path) : path));
      if (word.endsWith("dir") && !/^(ls|stat|du|wc|file|grep|cat|pwd|head|tail)$/.test(value))
        call.note("high", "runs a command in every folder that it finds");
      runAction(call, command, paths);
      index = end < 0 ? args.length : end + 1;
      printsPaths = false;
    } else if (/^-f(print[0f]?|ls)$/.test(word)) {
      write(call, value);
      index += word === "-fprintf" ? 2 : 1;
    } else if (word === "-files0-from") reads(call, [args[index++] ?? ""]);
    else if (!ALONE.test(word)) call.note("high", `has ${brief(word)}, whose effect on find is not known`);
  }
  call.prints(printsPaths && !args.includes("-ls") ? selection.paths(roots).join("\n") : UNKNOWN);
};

export const finders: Family = {
  find: () => find,
  "fd fdfind": () => ({
    style: "exact",
    options: "-e= -t= -d= -E= -S=",
    flags: { "-x -X --exec --exec-batch": (call) => call.note("high", "runs a command on every file that it finds") },
    does: harmless,
  }),
};
