import type { Call } from "./call.ts";

/** Judges some words of a command: a flag's value, or the operands. */
export type Rule = (call: Call, values: string[]) => void;

/**
 * A program or a subcommand, as data.
 *
 * Flags are listed in strings, with spaces between. `-n=` takes a value, `--arg==` takes two, and `-i?` takes one only
 * when it is attached. A flag that is not listed is taken to be harmless and to have no value, except before a
 * subcommand and where `closed` or `stopAt` is set: there it makes the command high.
 */
export interface Spec {
  /**
   * `gnu`, the default: short flags combine and long ones may be shortened. `exact`: long ones may not, and `--help`
   * works after any subcommand. `single`: every flag is a whole word, after one dash or two.
   */
  style?: "gnu" | "exact" | "single";
  /** Turns an older way of writing the arguments into the usual one. */
  respell?: (args: string[]) => string[];
  /** Flags that do no harm. */
  options?: string;
  /** Flags that do something more. */
  flags?: Record<string, Rule>;
  /** Flags that replace what the command does: a dry run, a listing. The rule gets the operands. */
  instead?: Record<string, Rule>;
  /** Every flag is listed. */
  closed?: boolean;
  /** Its rules look at flags that do harm, so a word known only at run time is high. Implied by `flags` and `closed`. */
  guarded?: boolean;
  /** Flags end at this operand, counting from 1: what follows belongs to another command. */
  stopAt?: number;
  /** Its flags mean something else after a subcommand. */
  local?: boolean;
  /** Runs first, whichever subcommand follows. */
  always?: Rule;
  /** What it does with its operands. With `verbs`, what it does when none is given. */
  does?: Rule;
  /** Subcommands, with spaces between those that are alike. `*` is a wildcard, and the first match wins. */
  verbs?: Record<string, Spec | Rule>;
  /** What it does when the subcommand is none of `verbs`, which is then the first operand. By default, high. */
  otherwise?: Rule;
  /** How many operands come before the subcommand. */
  subjects?: number;
  /** Subcommands may be in any letter case; they are listed in lower case. */
  anyCase?: boolean;
}

/** Programs by name, with spaces between those that are alike. Each description is built when it is first needed. */
export type Family = Record<string, () => Spec | Rule>;
