import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { codeOf, messageOf } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { makePrivateDir, PRIVATE_FILE, writeRecord } from "../../core/state-files.ts";
import { countNewlines } from "../strings.ts";
import { FORMAT_VERSION, filesOf, type OutputRecord, type StoreLimits } from "./record.ts";

const NEWLINE = 10;

/** Writes one output: its start to a file, and its end to a ring in memory. It never throws. */
export class Spool {
  readonly id = newId("out");
  /** A sentence for the result, once writing has failed. */
  failure: string | undefined;
  readonly #folder: string;
  readonly #owner: string;
  readonly #limits: StoreLimits;
  readonly #onClose: (bytes: number) => void;
  #file: number | undefined;
  #headBytes = 0;
  #ring: Buffer | undefined;
  #ringBytes = 0;

  constructor(folder: string, owner: string, limits: StoreLimits, onClose: (bytes: number) => void) {
    this.#folder = folder;
    this.#owner = owner;
    this.#limits = limits;
    this.#onClose = onClose;
    this.#attempt(() => {
      makePrivateDir(folder);
      this.#file = openSync(filesOf(folder, this.id).log, "wx", PRIVATE_FILE);
    });
  }

  /** The bytes are whole characters. */
  write(bytes: Buffer): void {
    const file = this.#file;
    if (file === undefined) return;
    const room = this.#ring ? 0 : this.#limits.headBytes - this.#headBytes;
    const end = bytes.length <= room ? bytes.length : bytes.subarray(0, room).lastIndexOf(NEWLINE) + 1;
    if (end > 0) this.#attempt(() => writeFileSync(file, bytes.subarray(0, end)));
    this.#headBytes += end;
    for (let at = end; at < bytes.length;) {
      this.#ring ??= Buffer.allocUnsafeSlow(this.#limits.tailBytes);
      const copied = bytes.copy(this.#ring, this.#ringBytes % this.#ring.length, at);
      this.#ringBytes += copied;
      at += copied;
    }
  }

  /** Lets readers see all that has been written. */
  publish(lines: number): void {
    if (this.failure) return;
    const record: OutputRecord = { owner: this.#owner, lines, headBytes: this.#headBytes };
    if (this.#ring) record.tail = this.#tail(this.#ring, lines);
    this.#attempt(() => writeRecord(filesOf(this.#folder, this.id).record, FORMAT_VERSION, record));
  }

  close(): void {
    const file = this.#file;
    this.#file = undefined;
    if (file !== undefined) this.#attempt(() => closeSync(file));
    this.#onClose(this.#headBytes);
  }

  #tail(ring: Buffer, lines: number): NonNullable<OutputRecord["tail"]> {
    const turn = this.#ringBytes % ring.length;
    let kept = ring.subarray(0, this.#ringBytes);
    if (this.#ringBytes > ring.length) {
      kept = Buffer.concat([ring.subarray(turn), ring.subarray(0, turn)]);
      kept = kept.subarray(kept.subarray(0, ring.length / 2).indexOf(NEWLINE) + 1);
    }
    const text = kept.toString();
    const line = lines - countNewlines(text) + (text.endsWith("\n") ? 1 : 0);
    return { text, line, lostBytes: this.#ringBytes - kept.length };
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      const code = codeOf(error);
      const cause = code === "ENOSPC" || code === "EDQUOT" ? "is on a full disk" : "cannot be written";
      this.failure = `What was left out could not be stored: ${this.#folder} ${cause} (${code ?? messageOf(error)}).`;
      this.#discard();
    }
  }

  /** The audit needs the space more than half an output does. */
  #discard(): void {
    const file = this.#file;
    this.#file = undefined;
    try {
      if (file !== undefined) closeSync(file);
      for (const path of Object.values(filesOf(this.#folder, this.id))) rmSync(path, { force: true });
    } catch {
      // The failure is already on record, and pruning removes what is left.
    }
  }
}
