import { brief, couldBeFlag, isUnknown, WORDS } from "../value.ts";
import type { Call } from "./call.ts";
import type { Spec } from "./spec.ts";
import { type Flag, findVerb, tableOf } from "./tables.ts";

/** Sorts a command's words into subcommands, flags and operands, as the program itself would. */
export class ArgumentReader {
  /** The program's description, then that of each subcommand found. */
  readonly chain: Spec[];
  /** A word stood where a subcommand should, and is none that is known. */
  unknownVerb = false;
  private readonly call: Call;
  private readonly style: Spec["style"];
  private readonly words: string[];
  private spec: Spec;
  private index = 0;
  /** The flag just read, when it is unknown: the next word may be its value. */
  private stray: string | undefined;

  constructor(call: Call, spec: Spec) {
    this.call = call;
    this.spec = spec;
    this.words = spec.respell?.(call.args) ?? call.args;
    this.chain = [spec];
    this.style = spec.style;
  }

  read(): void {
    const { call } = this;
    let flagsEnded = false;
    while (this.index < this.words.length) {
      const word = this.words[this.index++] ?? "";
      const stray = this.stray;
      this.stray = undefined;
      if (flagsEnded) this.readOperand(word, undefined);
      else if (word === "--") {
        flagsEnded = true;
        call.dashes = call.operands.length;
      } else {
        const isFlag = word.length > 1 && word[0] === "-";
        if (isFlag) this.readFlag(word, stray === undefined);
        else this.readOperand(word, stray);
        flagsEnded = this.spec.stopAt !== undefined && call.operands.length >= this.spec.stopAt;
        if (isFlag ? word.includes(WORDS) : couldBeFlag(word)) call.hasUnknownWords = true;
      }
    }
  }

  private get awaitsVerb(): boolean {
    return this.spec.verbs !== undefined && !this.unknownVerb;
  }

  private readOperand(word: string, stray: string | undefined): void {
    const { call, spec } = this;
    if (this.awaitsVerb) {
      if (stray) this.doubt(stray);
      if (call.hasUnknownWords || word.includes(WORDS))
        call.note("high", "has words before its subcommand that are known only when it runs");
      if (call.operands.length >= (spec.subjects ?? 0)) {
        const verb = findVerb(spec, word);
        if (verb) {
          this.spec = verb;
          this.chain.push(verb);
          call.verbs.push(word);
          return;
        }
        this.unknownVerb = true;
      }
    }
    call.operands.push(word);
  }

  private readFlag(word: string, certain: boolean): void {
    if (this.style !== "single" && word[1] !== "-" && !this.find(word)) {
      this.readCluster(word, certain);
      return;
    }
    const equals = word.indexOf("=");
    const written = equals < 0 ? word : word.slice(0, equals);
    const name = this.style === "single" ? written.replace(/^--/, "-") : written;
    const attached = equals < 0 ? undefined : word.slice(equals + 1);
    const exact = this.find(name);
    const meant = exact ? [exact] : (this.style ?? "gnu") === "gnu" ? this.completions(name) : [];
    if (meant.length === 0) this.unknownFlag(name, attached, certain);
    // A shortened name may really be a flag that is not listed, so it never swallows another flag or lowers the level.
    const following = exact !== undefined || !this.words[this.index]?.startsWith("-");
    const start = this.index;
    for (const flag of meant) {
      this.index = start;
      this.take(flag, attached, certain && exact !== undefined, following);
    }
  }

  private readCluster(word: string, certainAtFirst: boolean): void {
    let certain = certainAtFirst;
    for (let at = 1; at < word.length; at++) {
      const name = `-${word[at]}`;
      const flag = this.find(name);
      const rest = word.slice(at + 1);
      if (!flag) {
        this.unknownFlag(name, undefined, certain);
        certain = false;
      } else if (flag.arity === 0 && !(this.style === "exact" && rest[0] === "="))
        this.take(flag, undefined, certain, true);
      else {
        const attached = this.style === "exact" ? rest.replace(/^=/, "") : rest;
        // After an unknown letter this one may be part of a value, and then takes no word of its own.
        this.take(
          flag,
          rest === "" ? undefined : attached,
          certain,
          certain || !this.words[this.index]?.startsWith("-"),
        );
        return;
      }
    }
  }

  private take(flag: Flag, attached: string | undefined, certain: boolean, following: boolean): void {
    const { call } = this;
    const values = attached === undefined ? [] : [attached];
    const wanted = following && typeof flag.arity === "number" ? flag.arity : 0;
    while (values.length < wanted && this.index < this.words.length) values.push(this.words[this.index++] ?? "");
    if (values.some((value) => value.includes(WORDS))) call.hasUnknownWords = true;
    call.given.push({ name: flag.name, values, certain, flag });
  }

  private unknownFlag(name: string, attached: string | undefined, certain: boolean): void {
    const { call, spec } = this;
    if (spec.closed || spec.stopAt !== undefined) this.doubt(name);
    if (isUnknown(name)) call.hasUnknownWords = true;
    if (attached === undefined) this.stray = name;
    else call.strayValues.push(attached);
    call.given.push({ name, values: attached === undefined ? [] : [attached], certain });
  }

  private doubt(name: string): void {
    this.call.note("high", `has the option ${brief(name)}, whose effect on ${this.call.name} is not known`);
  }

  private inScope(): Spec[] {
    return this.chain.filter((spec) => spec === this.spec || !spec.local);
  }

  private find(name: string): Flag | undefined {
    for (let level = this.chain.length - 1; level >= 0; level--) {
      const spec = this.chain[level];
      const flag = spec && (spec === this.spec || !spec.local) ? tableOf(spec).flags.get(name) : undefined;
      if (flag) return flag;
    }
    return undefined;
  }

  private completions(prefix: string): Flag[] {
    if (prefix.length < 3) return [];
    return this.inScope().flatMap((spec) =>
      [...tableOf(spec).flags.values()].filter(({ name }) => name.startsWith(prefix)),
    );
  }
}
