import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, fdatasyncSync, fstatSync, fsyncSync, openSync, rmSync, writeSync } from "node:fs";
import type { Settings } from "../../config/settings.ts";
import { makePrivateDir, PRIVATE_FILE } from "../../core/state-files.ts";
import { type AuditPaths, auditPaths, hashOf, sealLine } from "./layout.ts";
import { AUDIT_VERSION, type AuditEntry } from "./record.ts";

interface Chain {
  file: number;
  head: number;
  seq: number;
  hash: string;
  /** Its name is on disk, not only in the system's cache. */
  durable: boolean;
}

export class AuditWriter {
  readonly #paths: AuditPaths;
  readonly #user: string;
  #chain: Chain | undefined;

  constructor({ stateDir, user }: Settings) {
    this.#paths = auditPaths(stateDir);
    this.#user = user;
  }

  /** Throws when the record cannot be written. With `sync`, it would survive a power cut. */
  append(entry: AuditEntry, { sync = false } = {}): void {
    try {
      // Someone may have removed the folder under a running process.
      if (this.#chain && fstatSync(this.#chain.file).nlink === 0) this.close();
      this.#chain ??= this.#begin();
      const chain = this.#chain;
      const stamp = { v: AUDIT_VERSION, seq: chain.seq + 1, time: new Date().toISOString(), user: this.#user };
      // Newer versions of Node, and some log shippers, end a line at these two characters.
      const body = JSON.stringify({ ...stamp, ...entry })
        .replaceAll("\u2028", "\\u2028")
        .replaceAll("\u2029", "\\u2029");
      const hash = hashOf(chain.hash, body);
      appendFileSync(chain.file, sealLine(body, hash));
      Object.assign(chain, { seq: stamp.seq, hash });
      if (sync) this.#sync(chain);
      writeSync(chain.head, `${chain.seq} ${hash}\n`, 0);
    } catch (error) {
      // Half a line may be on disk. The next record starts a new chain rather than follow it.
      this.close();
      throw error;
    }
  }

  close(): void {
    if (!this.#chain) return;
    const { file, head } = this.#chain;
    this.#chain = undefined;
    closeSync(file);
    closeSync(head);
  }

  #begin(): Chain {
    const { folder, register, chain, head } = this.#paths;
    const name = `${new Date().toISOString().replace(/\W|\d{3}Z/g, "")}Z-${process.pid}-${randomUUID().slice(0, 8)}`;
    makePrivateDir(folder);
    try {
      appendFileSync(head(name), "0\n", { mode: PRIVATE_FILE });
      appendFileSync(chain(name), "", { mode: PRIVATE_FILE });
      // The leading line break keeps this entry whole after another's write was cut short.
      appendFileSync(register, `\n${name}\n`, { mode: PRIVATE_FILE });
    } catch (error) {
      for (const file of [head(name), chain(name)]) rmSync(file, { force: true });
      throw error;
    }
    return { file: openSync(chain(name), "a"), head: openSync(head(name), "r+"), seq: 0, hash: name, durable: false };
  }

  #sync(chain: Chain): void {
    fdatasyncSync(chain.file);
    if (chain.durable) return;
    const folder = openSync(this.#paths.folder, "r");
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
    chain.durable = true;
  }
}
