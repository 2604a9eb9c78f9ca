import { isUnknown, NUMBER } from "../value.ts";

export interface SedEffects {
  harm: string | undefined;
  writes: string[];
  reads: string[];
}

class Reader {
  at = 0;
  readonly script: string;

  constructor(script: string) {
    this.script = script;
  }

  take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.script)?.[0] ?? "";
    this.at += found.length;
    return found;
  }

  /** Moves past the next unescaped delimiter. In a regular expression, one inside brackets does not count. */
  skipTo(delimiter: string, isRegex: boolean): boolean {
    while (this.at < this.script.length) {
      if (isRegex && delimiter !== "[" && this.take(/\[\^?\]?(?:\[:\w+:\]|\[(?!:\w+:\])|[^[\]\n]){0,200}\]/y)) continue;
      const character = this.script[this.at++];
      if (character === delimiter) return true;
      if (character === "\\") this.at++;
    }
    return false;
  }

  skipAddress(): boolean {
    const opening = this.take(/\/|\\./y);
    if (opening === "") this.take(/[\d$~+]*/y);
    else if (!this.skipTo(opening.at(-1) ?? "", true)) return false;
    this.take(/[IM]*/y);
    return true;
  }
}

/** Reads a sed script for the commands that write files (`w`), read them (`r`) and run programs (`e`). */
export function readSed(script: string): SedEffects {
  const effects: SedEffects = { harm: undefined, writes: [], reads: [] };
  const reader = new Reader(script.replaceAll(NUMBER, "1"));
  if (isUnknown(script)) effects.harm = "has a script that is partly known only when it runs";
  while (effects.harm === undefined) {
    reader.take(/[\s;]*/y);
    if (reader.at >= script.length) break;
    if (!readCommand(reader, effects)) effects.harm ??= "has a script that cannot be followed";
  }
  return effects;
}

function readCommand(reader: Reader, effects: SedEffects): boolean {
  if (!reader.skipAddress() || (reader.take(/\s*,\s*/y) && !reader.skipAddress())) return false;
  reader.take(/[\s!]*/y);
  let command = reader.take(/./y);
  if (command === "s" || command === "y") {
    const delimiter = reader.take(/./y);
    if (!reader.skipTo(delimiter, command === "s") || !reader.skipTo(delimiter, false)) return false;
    reader.take(/[gpiImM\d \t]*/y);
    command = reader.take(/[we]/y);
    if (command === "") return true;
  }
  if (command === "e") effects.harm = "runs text as a shell command";
  else if (/[wWrR]/.test(command))
    (/w/i.test(command) ? effects.writes : effects.reads).push(reader.take(/[^\n]*/y).trim());
  else if (/[aic#]/.test(command)) reader.take(/[^\n]*/y);
  else if (/[:btT]/.test(command)) reader.take(/[ \t]*[^\s;}]*/y);
  else if (/[qQl]/.test(command)) reader.take(/\s*\d*/y);
  else return /[{}=dDgGhHnNpPxzF]/.test(command);
  return true;
}
