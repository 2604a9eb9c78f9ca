import { BREAK, isNumeric, NAME, NUMBER, namesSecret, SECRET, UNKNOWN, WORD, WORDS } from "../value.ts";
import type { Function as FunctionNode } from "./parser.ts";

/** The working folder is tracked like a variable, under a name that no script can assign. */
export const CWD = ".";
/** The positional parameters are one list under this name. An array is such a list, with a break after every item. */
export const ARGUMENTS = "@";
export const DEFAULT_IFS = " \t\n";

const MAX_CHOICES = 16;
const MAX_VALUE = 100_000;
const NUMBERS = /^([$?!#]|RANDOM|SECONDS|E?UID|PPID|BASHPID|LINENO|EPOCHSECONDS|PIPESTATUS|COLUMNS|LINES)$/;
const NAMES = /^(USER|LOGNAME|HOSTNAME|OSTYPE)$/;
/** bash sets these by itself, from text that may have come from outside. */
const VOLATILE = /^(_|REPLY|OPTARG|MAPFILE|FUNCNAME|DIRSTACK|GROUPS|BASH_\w+)$/;

export interface ShellFunction {
  node: FunctionNode;
  source: string;
  /** False when the definition may have been skipped, so that the name may still mean a program. */
  certain: boolean;
  called: boolean;
}

/** What is known of a shell's variables and functions. A variable set on only some paths holds several choices. */
export class Scope {
  readonly home: string;
  functions = new Map<string, ShellFunction>();
  private values = new Map<string, string[]>();
  private exported = new Set<string>();
  private frozen = new Set<string>();
  private history: Map<string, string[]> | undefined;

  constructor(cwd = ".", home = "~") {
    this.home = home;
    this.values.set(CWD, [cwd]);
  }

  get cwd(): string {
    return this.get(CWD);
  }

  get isConditional(): boolean {
    return this.history !== undefined;
  }

  isSet(name: string): boolean {
    return this.values.has(name) || VOLATILE.test(name);
  }

  get(name: string): string {
    const choices = this.choices(name);
    return choices.length === 1 ? (choices[0] ?? "") : widen(choices);
  }

  choices(name: string): string[] {
    return VOLATILE.test(name) ? [UNKNOWN] : (this.values.get(name) ?? [this.inherited(name)]);
  }

  set(name: string, ...choices: string[]): void {
    const earlier = this.values.get(name) ?? [];
    // A plain value replaces only an array's first item.
    const rest = name !== ARGUMENTS && earlier.some((value) => value.includes(BREAK)) ? BREAK + WORDS + BREAK : "";
    const given = choices
      .map((value) => (value.length > MAX_VALUE ? UNKNOWN : value))
      .map((value) => (value.includes(BREAK) ? value : value + rest));
    const kept = limit(this.frozen.has(name) ? [...earlier, ...given] : given);
    this.history?.set(name, limit([...(this.history.get(name) ?? this.choices(name)), ...kept]));
    this.values.set(name, kept);
  }

  export(name: string): void {
    this.exported.add(name);
  }

  /** After `readonly`, an assignment fails and the script may go on. */
  freeze(name: string): void {
    this.frozen.add(name);
  }

  /** The variables with several choices that `text` may use. */
  undecided(text: string): string[] {
    const names: string[] = [];
    for (const [name, choices] of this.values) {
      if (choices.length > 1 && (name === CWD || text.includes(name))) names.push(name);
    }
    return names;
  }

  /** Runs code that may be skipped or left early. Afterwards a variable may hold any value that it had meanwhile. */
  maybe(run: () => void): string[] {
    const outer = this.history;
    const history = new Map<string, string[]>();
    this.history = history;
    run();
    this.history = outer;
    for (const [name, choices] of history) this.set(name, ...choices);
    return [...history.keys()];
  }

  /** Runs code with some variables set, and then puts them back unless the code has set them itself. */
  with<Result>(values: [string, string][], run: () => Result): Result {
    const saved = values.map(([name, value]) => ({ name, before: this.values.get(name), during: [value] }));
    for (const { name, during } of saved) this.values.set(name, during);
    const result = run();
    for (const { name, before, during } of saved.reverse()) {
      if (this.values.get(name) !== during) continue;
      if (before) this.values.set(name, before);
      else this.values.delete(name);
    }
    return result;
  }

  /** A subshell's scope: a copy whose changes are lost. */
  fork(): Scope {
    const copy = new Scope(".", this.home);
    copy.values = new Map(this.values);
    if (this.exported.size > 0) copy.exported = new Set(this.exported);
    if (this.frozen.size > 0) copy.frozen = new Set(this.frozen);
    if (this.functions.size > 0) copy.functions = new Map(this.functions);
    return copy;
  }

  /** A new program's scope: the working folder and the exported variables, which `sudo` or `env -i` may have dropped. */
  child(cwd = this.cwd, home = this.home): Scope {
    const child = new Scope(cwd, home);
    for (const name of this.exported) {
      child.values.set(name, limit([...this.choices(name), child.inherited(name)]));
      child.exported.add(name);
    }
    return child;
  }

  get size(): number {
    return this.values.size + this.functions.size;
  }

  private inherited(name: string): string {
    if (name === "HOME") return this.home;
    if (name === "PWD") return this.cwd;
    if (name === "IFS") return DEFAULT_IFS;
    if (name === "XDG_CONFIG_HOME") return `${this.home}/.config`;
    if (name === "XDG_STATE_HOME") return `${this.home}/.local/state`;
    if (name === "OPSBELT_CONFIG") return `${this.home}/.config/opsbelt/config.yaml`;
    if (name === "KUBECONFIG") return `${this.home}/.kube/config`;
    if (name === "PATH") return "/usr/bin:/bin";
    if (NUMBERS.test(name)) return NUMBER;
    if (NAMES.test(name)) return NAME;
    return namesSecret(name) ? SECRET : WORD;
  }
}

/** One value that covers them all. */
export function widen(choices: string[]): string {
  if (choices.every(isNumeric)) return NUMBER;
  return choices.some((value) => value.includes(SECRET)) ? SECRET : UNKNOWN;
}

function limit(choices: string[]): string[] {
  if (choices.length === 1) return choices;
  const distinct = [...new Set(choices)];
  return distinct.length > MAX_CHOICES ? [...distinct.slice(0, MAX_CHOICES - 1), widen(distinct)] : distinct;
}
