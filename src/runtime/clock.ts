const HEED_MS = 3_000;

/** Why a call's signal aborted. */
export class Stop extends Error {
  /** `window` is the planned end of a follow or watch command. */
  readonly kind: "timeout" | "window" | "cancelled";

  constructor(kind: Stop["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** A call's one deadline. Every layer below sees only its signal. */
export class Clock {
  readonly #controller = new AbortController();
  #started = Date.now();
  #timer: NodeJS.Timeout | undefined;
  deadline = Number.POSITIVE_INFINITY;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Acts this many seconds after the start, in place of whatever was set before. By default it times the call out. */
  after(seconds: number, act = (): void => this.stop("timeout", `Timed out after ${seconds} s`)): void {
    clearTimeout(this.#timer);
    this.deadline = this.#started + seconds * 1000;
    this.#timer = setTimeout(act, this.deadline - Date.now());
  }

  /** Waits without using up the call's time: what a person takes to answer is not the command's. */
  async paused<Value>(wait: () => Value | Promise<Value>): Promise<Value> {
    this.end();
    const since = Date.now();
    try {
      return await wait();
    } finally {
      const seconds = (this.deadline - this.#started) / 1000;
      this.#started += Date.now() - since;
      this.after(seconds);
    }
  }

  end(): void {
    clearTimeout(this.#timer);
  }

  stop(kind: Stop["kind"], message: string): void {
    this.end();
    this.#controller.abort(new Stop(kind, message));
  }
}

/** Waits for code that may never look at the signal, and gives up on it soon after the signal aborts. */
export function unlessAbandoned<Value>(work: Value | Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const abandon = (): void => {
      timer = setTimeout(reject, HEED_MS, signal.reason);
    };
    if (signal.aborted) abandon();
    else signal.addEventListener("abort", abandon);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => {
        clearTimeout(timer);
        signal.removeEventListener("abort", abandon);
      });
  });
}
