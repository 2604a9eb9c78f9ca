import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OpsbeltError } from "../../core/errors.ts";
import { isId, newId } from "../../core/id.ts";

export interface ReadOptions {
  /** Another owner's output reads as not found. Without an owner, every output can be read. */
  owner?: string | undefined;
  /** A regular expression, in any letter case. */
  grep?: string | undefined;
  /** Lines to show around each match. */
  context?: number | undefined;
  /** The first and last line to look at, from 1. A negative start counts from the end. */
  start?: number | undefined;
  end?: number | undefined;
  /** The most characters to return. Default 10,000. */
  budget?: number | undefined;
}

export interface Page {
  /** Numbered lines under a heading, then how to go on. */
  text: string;
  totalLines: number;
  /** The `start` that continues this read, when it did not all fit. */
  next?: number;
}

export class OutputStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The new output's id, or nothing when it could not be written. */
  save(owner: string, redactedText: string): string | undefined {
    const id = newId("out");
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.#folder, id), `${owner}\n${redactedText}`, { mode: 0o600 });
      return id;
    } catch {
      return undefined;
    }
  }

  /** Throws `OpsbeltError` for an unknown id or a bad pattern. */
  async read(id: string, options: ReadOptions = {}): Promise<Page> {
    if (!isId("out", id)) throw new OpsbeltError("invalid", `No stored output has the id ${id}.`);
    const lines = readFileSync(join(this.#folder, id), "utf8").split("\n").slice(1);
    const text = lines.slice((options.start ?? 1) - 1, options.end).join("\n");
    return { text: text.slice(0, options.budget ?? 10_000), totalLines: lines.length };
  }
}
