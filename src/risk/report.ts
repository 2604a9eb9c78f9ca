import { atLeast, higherRisk, type Risk } from "../core/risk.ts";
import type { Part, Syntax, Verdict } from "../core/verdict.ts";
import type { GradeContext } from "./context.ts";
import { tooComplex } from "./shell/parser.ts";

/** One step is a command, or 100 characters of text that is parsed or expanded. */
const MAX_STEPS = 100_000;

/** All that one grading has learnt so far. */
export class Report {
  readonly context: GradeContext;
  syntax: Syntax = "plain";
  readsCredentials = false;
  endless = false;
  /** An earlier command or variable may have changed the Kubernetes context. */
  contextMoved = false;
  /** Paths that earlier commands link, move or unpack to, with what they then stand for. */
  readonly aliases: { path: string; target: string | undefined }[] = [];
  private readonly parts: Part[] = [];
  private seen: Set<string> | undefined;
  private steps = 0;
  /** Every level offered so far, those of repeats included. */
  private readonly levels: Risk[] = [];
  /** While set, only parts above this level are kept. */
  private floor: Risk | undefined;

  constructor(context: GradeContext) {
    this.context = context;
  }

  add(part: Part): void {
    if (this.floor && atLeast(this.floor, part.risk)) return;
    this.levels.push(part.risk);
    if (this.seen) {
      const key = JSON.stringify(part);
      if (this.seen.has(key)) return;
      this.seen.add(key);
    }
    this.parts.push(part);
  }

  /** Grades two ways in which one command may run. The unlikely one is reported only where it is worse. */
  either(likely: () => void, unlikely: () => void): void {
    const { floor, levels } = this;
    const start = levels.length;
    likely();
    this.floor = levels.slice(start).reduce(higherRisk, floor ?? "safe");
    try {
      unlikely();
    } finally {
      this.floor = floor;
    }
  }

  /** From now on the same text may be walked again, and a part that repeats is dropped. */
  expectRepeats(): void {
    this.seen ??= new Set(this.parts.map((part) => JSON.stringify(part)));
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw tooComplex("its loops and expansions come to more than 100,000 commands");
  }

  verdict(): Verdict {
    const { parts, syntax, readsCredentials, endless } = this;
    const risk = this.levels.reduce(higherRisk, "safe");
    return { risk, parts, syntax, readsCredentials, endless };
  }
}
