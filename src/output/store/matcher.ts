import { createContext, Script } from "node:vm";
import { codeOf, OpsbeltError } from "../../core/errors.ts";

/** A sound pattern searches one batch in a few milliseconds, and the largest output in a second or two. */
const BATCH_MS = 1_000;
const TOTAL_MS = 20_000;

/** Searches lines for a pattern from a model. Only a script's timeout can interrupt a regular expression. */
export class Matcher {
  /** The pattern was no regular expression, so it is searched for as text. */
  readonly literal: boolean = false;
  readonly #pattern: RegExp;
  readonly #script = new Script("search()");
  readonly #context = createContext({});
  #spentMs = 0;

  constructor(pattern: string) {
    try {
      // Models also write Python's inline flag and basic grep's alternation.
      const source = pattern.replace(/^\(\?i\)/, "");
      this.#pattern = new RegExp(/\w\\\|\w/.test(source) ? `${source}|${source.replaceAll("\\|", "|")}` : source, "i");
    } catch {
      this.#pattern = new RegExp(RegExp.escape(pattern), "i");
      this.literal = true;
    }
  }

  /** Where each line first matches, or -1. */
  search(lines: readonly string[]): number[] {
    const started = performance.now();
    this.#context.search = () => lines.map((line) => line.search(this.#pattern));
    try {
      if (this.#spentMs < TOTAL_MS) return this.#script.runInContext(this.#context, { timeout: BATCH_MS });
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT" && !(error instanceof RangeError)) throw error;
    } finally {
      this.#spentMs += performance.now() - started;
    }
    const advice = "Use a simpler one: plain words, with no nested repeats and no leading .*";
    throw new OpsbeltError("invalid", `The grep pattern takes too long, so the search was stopped. ${advice}`);
  }
}
