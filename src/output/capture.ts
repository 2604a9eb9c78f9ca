import type { OutputSink, StreamName } from "../core/process.ts";
import type { Redactor } from "./redact/redactor.ts";
import type { OutputStore } from "./store/store.ts";

export interface CaptureOptions {
  owner: string;
  /** For an approved credential read: names stay, and every value is masked. */
  maskAll?: boolean | undefined;
  /** Keeps colour codes, carriage returns and a byte order mark. */
  verbatim?: boolean | undefined;
}

export interface Taken {
  /** At most the budget, with no markers. */
  text: string;
  /** Set when anything was left out and could be stored. */
  outputId?: string;
}

export interface Fitted extends Taken {
  stdout: string;
  stderr: string;
  /** `stdout` or `stderr` was cut. */
  truncated: boolean;
}

export class Capture implements OutputSink {
  readonly #streams = { stdout: "", stderr: "" };
  readonly #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  readonly #redactor: Redactor;
  readonly #store: OutputStore;
  readonly #options: CaptureOptions;
  #taken = 0;

  constructor(redactor: Redactor, store: OutputStore, options: CaptureOptions) {
    this.#redactor = redactor;
    this.#store = store;
    this.#options = options;
  }

  write(stream: StreamName, chunk: Uint8Array | string): void {
    this.#streams[stream] += typeof chunk === "string" ? chunk : this.#decoders[stream].decode(chunk, { stream: true });
  }

  lastLine(): string {
    return this.#redactor.text(this.#streams.stdout, this.#options).trimEnd().split("\n").at(-1) ?? "";
  }

  take(budget: number): Taken {
    const { stdout, stderr } = this.#streams;
    const all = this.#redactor.text(stderr ? `${stdout}[stderr]\n${stderr}` : stdout, this.#options);
    const text = all.slice(this.#taken);
    this.#taken = all.length;
    if (text.length <= budget) return { text };
    const outputId = this.#store.save(this.#options.owner, all);
    return { text: text.slice(-budget).toWellFormed(), ...(outputId ? { outputId } : {}) };
  }

  finish(budget: number, _options: { focus?: string | undefined } = {}): Fitted {
    const [stdout, stderr] = [this.#streams.stdout, this.#streams.stderr].map((text) =>
      this.#redactor.text(text, this.#options),
    );
    const taken = this.#taken;
    const rest = this.take(budget);
    this.#taken = taken;
    return { ...rest, stdout: stdout ?? "", stderr: stderr ?? "", truncated: false };
  }
}
