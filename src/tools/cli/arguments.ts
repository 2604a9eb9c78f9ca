/** One operand, or one flag with its value. `--` and all that follows it is one flag. */
export interface Argument {
  flag?: string;
  value?: string | undefined;
  /** The words that give it again. */
  words: string[];
}

export interface Grammar {
  /** The flags that take a value. Any other flag is taken to stand alone, unless it has `=`. */
  valued: readonly string[];
  /** One dash starts a long flag, as in Terraform, and not a run of one-letter flags. */
  singleDash?: boolean;
}

export function flagList(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Reads a command line just far enough to find its target and to derive a preview. Risk is the grader's job. */
export function readArguments(args: readonly string[], { valued, singleDash }: Grammar): Argument[] {
  const found: Argument[] = [];
  for (let at = 0; at < args.length; at++) {
    let word = args[at] ?? "";
    if (word === "--") return [...found, { flag: word, words: args.slice(at) }];
    if (!/^-./.test(word)) {
      found.push({ value: word, words: [word] });
      continue;
    }
    if (singleDash) word = word.replace(/^--/, "-");
    const isShort = !singleDash && !word.startsWith("--");
    while (isShort && /^-\w\w/.test(word) && !valued.includes(word.slice(0, 2))) {
      found.push({ flag: word.slice(0, 2), words: [word.slice(0, 2)] });
      word = `-${word.slice(2)}`;
    }
    const [, flag = word, attached] = (isShort ? /^(-.)=?(.+)$/s : /^([^=]+)=(.*)$/s).exec(word) ?? [];
    const next = attached === undefined && valued.includes(flag) ? args[++at] : undefined;
    found.push({ flag, value: attached ?? next, words: next === undefined ? [word] : [word, next] });
  }
  return found;
}

export function operands(found: Argument[]): string[] {
  return found.flatMap(({ flag, words }) => (flag ? [] : words));
}

export function only(found: Argument[], flags: readonly string[]): Argument[] {
  return found.filter(({ flag }) => flag !== undefined && flags.includes(flag));
}

export function without(found: Argument[], flags: readonly string[]): Argument[] {
  return found.filter(({ flag }) => flag === undefined || !flags.includes(flag));
}

/** Everything but the subcommand, which is the first operand. */
export function withoutVerb(found: Argument[]): Argument[] {
  const verb = found.find(({ flag }) => !flag);
  return found.filter((argument) => argument !== verb);
}

/** When a flag is repeated, the last one holds. */
export function lastValue(found: Argument[], ...flags: string[]): string | undefined {
  return only(found, flags).at(-1)?.value;
}

export function isOn(found: Argument[], ...flags: string[]): boolean {
  const last = only(found, flags).at(-1);
  return last !== undefined && !/^(?:false|f|0)$/i.test(last.value ?? "");
}

export function wordsOf(found: Argument[]): string[] {
  return found.flatMap(({ words }) => words);
}
