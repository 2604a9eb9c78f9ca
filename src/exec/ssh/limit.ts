/** Lets a fixed number of tasks run at once, in the order that they came. */
export class Limit {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** A task whose signal aborts waits no longer: it starts out of turn, and is expected to end at once. */
  async run<Value>(task: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    if (this.#free > 0) this.#free--;
    else if (!(await this.#turn(signal))) return task();
    try {
      return await task();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free++;
    }
  }

  #turn(signal: AbortSignal | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve(false);
      const leave = (hasTurn: boolean): void => {
        this.#waiting.delete(admit);
        signal?.removeEventListener("abort", giveUp);
        resolve(hasTurn);
      };
      const admit = (): void => leave(true);
      const giveUp = (): void => leave(false);
      this.#waiting.add(admit);
      signal?.addEventListener("abort", giveUp);
    });
  }
}
