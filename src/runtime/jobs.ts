import { OpsbeltError } from "../core/errors.ts";
import { newId } from "../core/id.ts";
import type { Draft } from "./present.ts";

const KEPT_MS = 60 * 60 * 1000;
const MAX_ENDED = 200;

/** A call that went on after its caller got an answer. */
export interface Job {
  owner: string;
  /** Its last word: the output not yet seen, and how it ended. Never rejects. */
  done: Promise<Draft>;
  /** The output since the last look, while it runs. */
  peek(): Draft;
  stop(): void;
}

/** The jobs of this process. An ended job can be read for an hour. */
export class Jobs {
  readonly #jobs = new Map<string, Job>();
  readonly #ended: string[] = [];

  add(job: Job): string {
    const id = newId("job");
    this.#jobs.set(id, job);
    void job.done.then(() => {
      setTimeout(() => this.#jobs.delete(id), KEPT_MS).unref();
      if (this.#ended.push(id) > MAX_ENDED) this.#jobs.delete(this.#ended.shift() ?? "");
    });
    return id;
  }

  /** Waits for a job's end, for at most `ms`. Giving up leaves the job running. */
  async wait(id: string, owner: string, ms: number, signal: AbortSignal): Promise<Draft> {
    const job = this.#get(id, owner);
    let timer: NodeJS.Timeout | undefined;
    const patience = new Promise<undefined>((resolve, reject) => {
      timer = setTimeout(() => resolve(undefined), ms);
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    });
    try {
      return (await Promise.race([job.done, patience])) ?? { ...job.peek(), job_id: id };
    } finally {
      clearTimeout(timer);
    }
  }

  stop(id: string, owner: string): void {
    this.#get(id, owner).stop();
  }

  #get(id: string, owner: string): Job {
    const job = this.#jobs.get(id);
    if (job?.owner === owner) return job;
    const own = [...this.#jobs].flatMap(([known, candidate]) => (candidate.owner === owner ? known : []));
    const hint = own.length > 0 ? `Known jobs: ${own.slice(-20).join(", ")}.` : "There are no jobs.";
    throw new OpsbeltError(
      "invalid",
      `No such job. A job is kept for an hour after its end, by the process that started it. ${hint}`,
    );
  }
}
