import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { isId } from "../../core/id.ts";
import { namesIn, readRecord, writeRecord } from "../../core/state-files.ts";

const VERSION = 1;

/** A standing yes, for one caller: to repeat one exact plan, or to contact one origin. */
export interface Grant {
  id: string;
  caller: string;
  /** What it covers, for people. */
  covers: string;
  by: string;
  expires: string;
}

interface StoredGrant {
  grant: Grant;
  key: string;
}

export class GrantStore {
  readonly #root: string;

  constructor(settings: Settings) {
    this.#root = join(settings.stateDir, "grants");
  }

  list(): Grant[] {
    const grants = namesIn(this.#root).flatMap((id) => this.#read(id)?.grant ?? []);
    return grants.sort((a, b) => a.expires.localeCompare(b.expires));
  }

  /** `key` is a plan's digest or an origin. Read afresh each time, so that a revocation holds at once. */
  find(caller: string, key: string): Grant | undefined {
    const stored = this.#read(idOf(caller, key));
    return stored?.key === key && stored.grant.caller === caller ? stored.grant : undefined;
  }

  add(key: string, minutes: number, grant: Pick<Grant, "caller" | "covers" | "by">): void {
    const id = idOf(grant.caller, key);
    const expires = new Date(Date.now() + minutes * 60_000).toISOString();
    writeRecord(join(this.#root, id), VERSION, { key, grant: { id, ...grant, expires } });
  }

  /** False when there is no such grant. */
  revoke(id: string): boolean {
    if (!this.#read(id)) return false;
    rmSync(join(this.#root, id), { force: true });
    return true;
  }

  #read(id: string): StoredGrant | undefined {
    const stored = isId("grant", id) ? readRecord<StoredGrant>(join(this.#root, id), VERSION) : undefined;
    if (!stored || Date.parse(stored.grant.expires) > Date.now()) return stored;
    rmSync(join(this.#root, id), { force: true });
    return undefined;
  }
}

function idOf(caller: string, key: string): string {
  return `grant_${createHash("sha256").update(`${caller}\0${key}`).digest("hex").slice(0, 12)}`;
}
