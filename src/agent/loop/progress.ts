import { createHash } from "node:crypto";
import type { FinishedCall } from "../records.ts";

const WARN_AFTER = 2;
const STOP_AFTER = 4;
const FRESH_IDS = /\b(?:out|job|call)_[0-9a-f]{12}\b|\[approval_id=.*/g;
const NUMBERS = /(?<![\w/.-])-?\d[\d.:]*/g;

/** Notices rounds that teach nothing: the same calls again, in turn, or with small variations. */
export class Progress {
  readonly #reads = new Set<string>();
  readonly #changes = new Set<string>();
  #idleRounds = 0;

  after(calls: FinishedCall[]): "moving" | "circling" | "stuck" {
    const learnt = calls.filter((call) => this.#isNews(call));
    this.#idleRounds = learnt.length > 0 ? 0 : this.#idleRounds + 1;
    if (this.#idleRounds >= STOP_AFTER) return "stuck";
    return this.#idleRounds === WARN_AFTER ? "circling" : "moving";
  }

  #isNews(call: FinishedCall): boolean {
    const changed = call.result.status === "ok" && call.risk !== "safe";
    const seen = changed ? this.#changes : this.#reads;
    const marks = fingerprints(call);
    const isNew = !marks.some((mark) => seen.has(mark));
    for (const mark of marks) seen.add(mark);
    // After a new change, looking again is verifying.
    if (changed && isNew) this.#reads.clear();
    return isNew || call.result.status === "running";
  }
}

/** The same call with only clocks and counters moved in its result, or nearly the same call with the same result. */
function fingerprints({ tool, target, action, risk, result }: FinishedCall): string[] {
  const text = result.text.replace(FRESH_IDS, "");
  // In a change, another number is another change: kill 41, kill 42.
  const roughAction = (risk === "safe" ? action.replace(NUMBERS, "0") : action).replace(/[\s"';]+/g, "").toLowerCase();
  const views = [
    ["same call", action, text.replace(/[\d\s]+/g, " ")],
    ["same result", roughAction, text],
  ];
  return views.map((view) =>
    createHash("sha256")
      .update(JSON.stringify([tool, target, view]))
      .digest("base64"),
  );
}
