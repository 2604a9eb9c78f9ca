import type { Answer, Approver, Reply } from "../../runtime/approvals/request.ts";
import type { Runtime } from "../../runtime/types.ts";

/** Brings the console's answers to the approval store, and straight to the console's own calls that wait for one. */
export class Questions {
  readonly #runtime: Runtime;
  readonly #waiting = new Map<string, (reply: Reply) => void>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Holds a call until a page answers, or its signal says that someone else has. */
  readonly approver: Approver = ({ id }, signal) =>
    new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      signal.addEventListener("abort", () => {
        this.#waiting.delete(id);
        resolve({ verdict: "unanswered" });
      });
    });

  /** Throws `OpsbeltError` when the request is no longer open. */
  answer(id: string, answer: Answer): void {
    this.#runtime.approvals.answer(id, answer);
    this.#waiting.get(id)?.(answer);
  }
}
