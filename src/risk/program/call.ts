import { Finding } from "../finding.ts";
import { deeper, type Frame } from "../frame.ts";
import { locate } from "../paths/resolve.ts";
import { ARGUMENTS, Scope } from "../shell/scope.ts";
import { walkText } from "../shell/walk.ts";
import { BREAK, display, isLiteral, isUnknown, SECRET, UNKNOWN } from "../value.ts";
import { runCommand } from "./run.ts";
import type { Flag } from "./tables.ts";

interface GivenFlag {
  name: string;
  values: string[];
  /** False when it may really be the value of an unknown flag, or short for one. */
  certain: boolean;
  flag?: Flag;
}

/** How a nested command's surroundings differ from its wrapper's. */
export interface Nesting extends Partial<Pick<Frame, "stdin" | "bounded" | "dialect" | "scope">> {
  cwd?: string | undefined;
  /** It runs on another host, or in a container. */
  elsewhere?: boolean;
  /** A script's `$0`, and its positional parameters. */
  zero?: string | undefined;
  args?: string[];
  /** The wrapper's own words, when they are not simply those before the command. */
  own?: string[];
}

/** A word as policy sees it: a glob stays as written, and anything else that is not yet known is null. */
export function policyWord(word: string): string | null {
  return isLiteral(word) ? word : /[\ufdd0-\ufdd9]/.test(word) ? null : display(word);
}

/** One run of a program: its words, sorted by its description, and what has been found about it. */
export class Call extends Finding {
  readonly name: string;
  readonly args: string[];
  readonly verbs: string[] = [];
  readonly operands: string[] = [];
  readonly given: GivenFlag[] = [];
  /** Values attached to flags that are not listed. */
  readonly strayValues: string[] = [];
  /** How many operands came before `--`. */
  dashes: number | undefined;
  /** A word that is known only at run time could turn out to be a flag. */
  hasUnknownWords = false;
  /** It does nothing but run another command, which is the part that rules match. */
  isWrapper = false;
  output = UNKNOWN;
  private unshownSecrets = 0;

  constructor(frame: Frame, text: string, name: string, args: string[]) {
    super(frame, text);
    this.name = name;
    this.args = args;
  }

  get stdin(): string | undefined {
    return this.frame.stdin;
  }

  has(...names: string[]): boolean {
    return this.given.some(({ name }) => names.includes(name));
  }

  /** Stricter than `has`, for a flag that lowers the level: nothing casts doubt on it or switches it off again. */
  isOn(...names: string[]): boolean {
    const found = this.given.filter(({ name }) => names.includes(name));
    if (this.hasUnknownWords || !found.some(({ certain }) => certain)) return false;
    const isOff = ({ values: [value], flag }: GivenFlag): boolean =>
      value !== undefined && flag?.arity !== 1 && (/^(false|f|no|none|off|0|)$/i.test(value) || !isLiteral(value));
    return (
      !found.some(isOff) &&
      !this.has(...names.map((name) => name.replace(/^--/, "--no-")).filter((name) => name[1] === "-"))
    );
  }

  values(...names: string[]): string[] {
    return this.given.flatMap(({ name, values }) => (names.includes(name) ? values : []));
  }

  value(...names: string[]): string | undefined {
    return this.values(...names).at(-1);
  }

  prints(output: string): void {
    this.output = output;
  }

  useSecrets(values: string[]): void {
    this.unshownSecrets += values.filter((value) => value.includes(SECRET)).length;
  }

  get showsSecret(): boolean {
    return !this.isWrapper && this.args.filter((word) => word.includes(SECRET)).length > this.unshownSecrets;
  }

  /** Grades a command that this one runs besides its own work, and returns what that prints. */
  run(words: string[], nesting: Nesting = {}): string {
    const own = nesting.own ?? this.args.slice(0, Math.max(0, this.args.length - words.length));
    return words.length === 0 ? "" : runCommand(words, this.text, this.nested(own, nesting));
  }

  runScript(script: string, nesting: Nesting = {}): string {
    if (isUnknown(script)) this.note("high", "runs shell code that is partly known only when it runs");
    const frame = this.nested(nesting.own ?? this.args.filter((word) => word !== script), {
      dialect: "maybe-sh",
      ...nesting,
    });
    if (nesting.zero !== undefined) frame.scope.set("0", nesting.zero);
    if (nesting.args) frame.scope.set(ARGUMENTS, nesting.args.join(BREAK));
    return walkText(script, frame);
  }

  wrap(words: string[], nesting?: Nesting): void {
    this.isWrapper = words.length > 0;
    this.output = this.run(words, nesting);
  }

  wrapScript(script: string, nesting?: Nesting): void {
    this.isWrapper = true;
    this.output = this.runScript(script, nesting);
  }

  private nested(own: string[], nesting: Nesting): Frame {
    const { frame, reach } = this;
    const { cwd, elsewhere, zero: _zero, args: _args, own: _own, ...changes } = nesting;
    return deeper(frame, {
      scope: elsewhere ? new Scope(cwd) : frame.scope.child(cwd === undefined ? undefined : locate(frame, cwd)),
      wrappers: [...frame.wrappers, [this.name, ...own].map(policyWord)],
      elsewhere: frame.elsewhere || elsewhere === true,
      host: reach?.host === undefined ? frame.host : reach.host,
      context: reach?.context === undefined ? frame.context : reach.context,
      ...changes,
    });
  }
}
