import type { OutputSink, StreamName } from "../core/process.ts";
import { clip } from "../core/text.ts";
import type { DigestOptions } from "./digest/digest.ts";
import { Excerpt, HELD } from "./excerpt.ts";
import { Intake } from "./intake.ts";
import type { RedactOptions, Redactor } from "./redact/redactor.ts";
import type { Spool } from "./store/spool.ts";
import type { OutputStore } from "./store/store.ts";

export interface CaptureOptions extends RedactOptions, DigestOptions {
  owner: string;
  /** Keeps colour codes, redraws and binary data. */
  verbatim?: boolean | undefined;
}

export interface Taken {
  /** At most the budget, with no markers. */
  text: string;
  /** Set when anything was left out and could be stored. */
  outputId?: string;
}

export interface Fitted extends Taken {
  /** The first 1,000,000 characters of each stream. */
  stdout: string;
  stderr: string;
  /** `stdout` or `stderr` was cut. */
  truncated: boolean;
}

const MOST_DATA = 1_000_000;
const PROGRESS_WIDTH = 200;

let scratch: Buffer | undefined;

/** The text as UTF-8, valid until the next call. A buffer for each chunk would outrun the garbage collector. */
function encode(text: string): Buffer {
  if (!scratch || scratch.length < text.length * 3) scratch = Buffer.allocUnsafeSlow(Math.max(text.length, HELD) * 3);
  return scratch.subarray(0, scratch.write(text));
}

/** Takes a command's output, in bounded memory, and gives what fits. The rest goes to the store. */
export class Capture implements OutputSink {
  readonly #redactor: Redactor;
  readonly #store: OutputStore;
  readonly #options: CaptureOptions;
  readonly #intakes: Partial<Record<StreamName, Intake>> = {};
  readonly #data = { stdout: "", stderr: "" };
  #excerpt: Excerpt;
  #spool: Spool | undefined;
  /** Both streams in the order they came, until there is a spool. */
  #unsaved = "";
  /** The stored output's current line, and the stream that has begun it. */
  #line = 1;
  #midLine: StreamName | undefined;
  #latest = "";
  #finished: Fitted | undefined;

  constructor(redactor: Redactor, store: OutputStore, options: CaptureOptions) {
    this.#redactor = redactor;
    this.#store = store;
    this.#options = options;
    this.#excerpt = new Excerpt(options);
  }

  write(stream: StreamName, chunk: Uint8Array | string): void {
    if (this.#finished) return;
    const { verbatim = false } = this.#options;
    this.#intakes[stream] ??= new Intake(this.#redactor.stream(this.#options), verbatim, (text) =>
      this.#add(stream, text),
    );
    this.#intakes[stream].write(chunk);
  }

  /** A redacted line that shows how far the command is. */
  lastLine(): string {
    const redrawn = this.#intakes.stderr?.redrawn() ?? this.#intakes.stdout?.redrawn();
    const latest = redrawn === undefined ? this.#latest.trimEnd() : this.#redactor.text(redrawn, this.#options);
    return clip(latest.slice(latest.lastIndexOf("\n") + 1).trim(), PROGRESS_WIDTH).toWellFormed();
  }

  /** The whole lines that came since the last take. */
  take(budget: number): Taken {
    if (this.#finished) return { text: "" };
    const notes = this.#notes();
    const roomLeft = (): number => Math.max(0, budget - notes.reduce((size, note) => size + note.length + 1, 0));
    if (!this.#excerpt.fits(roomLeft())) this.#spooled();
    this.#spool?.publish(this.#line - (this.#midLine ? 0 : 1));
    if (this.#spool?.failure && !this.#excerpt.fits(roomLeft())) notes.push(this.#spool.failure);
    const body = this.#excerpt.fit(roomLeft());
    this.#excerpt = new Excerpt(this.#options);
    const whole = notes.length === 0 ? body : [body.trimEnd(), ...notes].filter(Boolean).join("\n");
    const text = budget > 0 ? clip(whole, budget).toWellFormed() : "";
    return this.#spool && !this.#spool.failure ? { text, outputId: this.#spool.id } : { text };
  }

  /** Ends the capture. Its text is what no take has given; later calls give the same answer. */
  finish(budget: number): Fitted {
    if (this.#finished) return this.#finished;
    this.#intakes.stdout?.end();
    this.#intakes.stderr?.end();
    const { stdout, stderr } = this.#data;
    this.#finished = {
      ...this.take(budget),
      stdout: clip(stdout, MOST_DATA).toWellFormed(),
      stderr: clip(stderr, MOST_DATA).toWellFormed(),
      truncated: Math.max(stdout.length, stderr.length) > MOST_DATA,
    };
    this.#spool?.close();
    this.#spool = undefined;
    return this.#finished;
  }

  #add(stream: StreamName, text: string): void {
    if (text === "") return;
    if (this.#data[stream].length <= MOST_DATA) this.#data[stream] += text;
    if (this.#midLine !== undefined && this.#midLine !== stream) {
      this.#save("\n");
      this.#line++;
    }
    this.#line += this.#excerpt.add(stream, text, this.#line, this.#save(text));
    this.#midLine = text.endsWith("\n") ? undefined : stream;
    if (/\S/.test(text)) this.#latest = text;
  }

  /** Gives the text's bytes when it had to encode them. */
  #save(text: string): Buffer | undefined {
    if (!this.#spool && this.#unsaved.length + text.length <= HELD) {
      this.#unsaved += text;
      return undefined;
    }
    const spool = this.#spooled();
    const bytes = encode(text);
    spool.write(bytes);
    return bytes;
  }

  #spooled(): Spool {
    if (this.#spool) return this.#spool;
    this.#spool = this.#store.create(this.#options.owner);
    this.#spool.write(encode(this.#unsaved));
    this.#unsaved = "";
    return this.#spool;
  }

  #notes(): string[] {
    return Object.entries(this.#intakes).flatMap(([stream, { sawBinary, sawUndecodable, bytes }]) => {
      if (sawBinary) {
        return `Binary data in ${stream} (${bytes} bytes in all) is neither shown nor stored. To see it, pipe it through file, strings or base64.`;
      }
      return sawUndecodable ? `Some bytes in ${stream} are not UTF-8, and are shown as \ufffd.` : [];
    });
  }
}
