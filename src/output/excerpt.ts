import type { StreamName } from "../core/process.ts";
import { clip } from "../core/text.ts";
import { Digest, type DigestOptions } from "./digest/digest.ts";
import { layOut } from "./digest/layout.ts";
import { countNewlines } from "./strings.ts";

/** Text is simply held up to this size, which is more than the largest budget. */
export const HELD = 262_144;
const STDERR_LABEL = "[stderr]\n";

/** One stream since the last take: the text itself while it is short, and its digest from then on. */
class Stretch {
  size = 0;
  readonly #options: DigestOptions;
  #blocks: { text: string; line: number }[] = [];
  #digest: Digest | undefined;

  constructor(options: DigestOptions) {
    this.#options = options;
  }

  add(text: string, line: number, bytes: Buffer | undefined): number {
    this.size += text.length;
    if (this.size > HELD) return this.#digested().add(text, line, bytes);
    this.#blocks.push({ text, line });
    return countNewlines(text);
  }

  fit(room: number): string {
    const fits = this.size <= Math.min(room, HELD);
    if (fits && !this.#options.analysis) return this.#blocks.map((block) => block.text).join("");
    return this.size === 0 ? "" : layOut(this.#digested(), room);
  }

  #digested(): Digest {
    if (this.#digest) return this.#digest;
    this.#digest = new Digest(this.#options);
    for (const { text, line } of this.#blocks.splice(0)) this.#digest.add(text, line);
    return this.#digest;
  }
}

/** What a caller has not seen yet of both streams. */
export class Excerpt {
  readonly #streams: Record<StreamName, Stretch>;
  /** What an analysis adds around a text that it shows whole. */
  readonly #frame: number;

  constructor(options: DigestOptions) {
    this.#streams = { stdout: new Stretch(options), stderr: new Stretch(options) };
    this.#frame = options.analysis ? 200 : 0;
  }

  /** `line` is the text's first line in the stored output. Gives the number of line feeds in it. */
  add(stream: StreamName, text: string, line: number, bytes?: Buffer): number {
    return this.#streams[stream].add(text, line, bytes);
  }

  fits(budget: number): boolean {
    const { stdout, stderr } = this.#streams;
    return (
      this.#frame + stdout.size + (stderr.size > 0 ? stderr.size + STDERR_LABEL.length + 1 : 0) <=
      Math.min(budget, HELD)
    );
  }

  /** The shorter stream gets up to half of the budget, and the longer one the rest. */
  fit(budget: number): string {
    const { stdout, stderr } = this.#streams;
    if (stderr.size === 0) return stdout.fit(budget);
    const room = Math.max(0, budget - STDERR_LABEL.length - 1);
    const [shorter, longer] = stdout.size <= stderr.size ? [stdout, stderr] : [stderr, stdout];
    const first = shorter.fit(Math.floor(room / 2));
    const second = longer.fit(room - first.length);
    const [out, error] = shorter === stdout ? [first, second] : [second, first];
    const text = `${out}${out === "" || out.endsWith("\n") ? "" : "\n"}${STDERR_LABEL}${error}`;
    return budget > 0 ? clip(text, budget) : "";
  }
}
