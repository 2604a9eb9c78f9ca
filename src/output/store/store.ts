import { rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { OpsbeltError } from "../../core/errors.ts";
import { isId } from "../../core/id.ts";
import { namesIn, readRecord } from "../../core/state-files.ts";
import { clip } from "../../core/text.ts";
import { countNewlines } from "../strings.ts";
import type { Page, ReadOptions, StoredOutput } from "./page.ts";
import { FORMAT_VERSION, filesOf, type OutputRecord, STORE_LIMITS, type StoreLimits } from "./record.ts";
import { Spool } from "./spool.ts";

export type { Page, ReadOptions };

const PRUNE_EVERY_MS = 60_000;

/** Redacted output that did not fit a result. Any of the user's opsbelt processes can read it. */
export class OutputStore {
  readonly #folder: string;
  readonly #limits: StoreLimits;
  #sincePruning = { time: 0, bytes: 0, outputs: 0 };

  constructor(folder: string, limits: Partial<StoreLimits> = {}) {
    this.#folder = folder;
    this.#limits = { ...STORE_LIMITS, ...limits };
  }

  create(owner: string): Spool {
    return new Spool(this.#folder, owner, this.#limits, (bytes) => this.#pruneWhenDue(bytes));
  }

  /** The new output's id, or nothing when it could not be written. */
  save(owner: string, redactedText: string): string | undefined {
    const spool = this.create(owner);
    spool.write(Buffer.from(redactedText));
    spool.publish(countNewlines(redactedText) + (/[^\n]/.test(redactedText.slice(-1)) ? 1 : 0));
    spool.close();
    return spool.failure ? undefined : spool.id;
  }

  /** Throws `OpsbeltError` for an unknown id, a bad range or a pattern that is too slow. */
  async read(id: string, options: ReadOptions = {}): Promise<Page> {
    const { readPage } = await import("./page.ts");
    return readPage(this.open(id, options.owner), options);
  }

  /** Another owner's output is not found. Without an owner, every output is. */
  open(id: string, owner?: string): StoredOutput {
    const files = filesOf(this.#folder, id);
    const record = isId("out", id) ? readRecord<OutputRecord>(files.record, FORMAT_VERSION) : undefined;
    const written = record && statSync(files.log, { throwIfNoEntry: false })?.mtimeMs;
    if (!record || !written || Date.now() - written > this.#limits.ageMs || (owner ?? record.owner) !== record.owner) {
      const advice = "Give the id from an [output_id=…] line. Outputs are kept for 3 days, or less when they are many.";
      throw new OpsbeltError("invalid", `Output "${clip(id, 40)}" was not found. ${advice}`);
    }
    const { lines, headBytes, tail } = record;
    const lost = tail?.lostBytes
      ? `The output was too large to store whole: its start and its end are kept, and the ${tail.lostBytes} bytes before line ${tail.line} are not.`
      : undefined;
    async function* blocks(): ReturnType<StoredOutput["blocks"]> {
      for await (const text of textOf(files.log, headBytes)) yield { text };
      if (tail) yield lost ? { text: tail.text, resumesAt: tail.line } : { text: tail.text };
    }
    return { lines, lost, blocks };
  }

  #pruneWhenDue(bytes: number): void {
    const since = this.#sincePruning;
    since.bytes += bytes;
    since.outputs++;
    const share = Math.max(since.bytes / this.#limits.totalBytes, since.outputs / this.#limits.outputs);
    if (share < 0.02 && Date.now() - since.time < PRUNE_EVERY_MS) return;
    this.#sincePruning = { time: Date.now(), bytes: 0, outputs: 0 };
    try {
      this.#prune();
    } catch {
      // A folder that cannot be listed cannot be written either, and the spool has said so.
    }
  }

  /** Removes outputs, the oldest first, until the rest are within the limits. */
  #prune(): void {
    const outputs = new Map<string, { paths: string[]; bytes: number; time: number }>();
    for (const name of namesIn(this.#folder)) {
      const [id = "", path] = [name.split(".")[0], join(this.#folder, name)];
      const stats = isId("out", id) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      if (!stats) continue;
      const { paths = [], bytes = 0, time = 0 } = outputs.get(id) ?? {};
      outputs.set(id, { paths: [...paths, path], bytes: bytes + stats.size, time: Math.max(time, stats.mtimeMs) });
    }
    let total = 0;
    for (const [rank, { paths, bytes, time }] of [...outputs.values()].sort((a, b) => b.time - a.time).entries()) {
      total += bytes;
      const { totalBytes, outputs: most, ageMs } = this.#limits;
      if (total <= totalBytes && rank < most && Date.now() - time <= ageMs) continue;
      for (const path of paths) rmSync(path, { force: true });
    }
  }
}

/** The start of a file, through one buffer. A read stream's buffers pile up faster than they are collected. */
async function* textOf(path: string, bytes: number): AsyncGenerator<string> {
  const [file, buffer, decoder] = [await open(path), Buffer.allocUnsafeSlow(65_536), new StringDecoder("utf8")];
  try {
    for (let at = 0; at < bytes;) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, bytes - at), at);
      if (bytesRead === 0) return;
      at += bytesRead;
      yield decoder.write(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
