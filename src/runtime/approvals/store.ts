import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { codeOf, OpsbeltError } from "../../core/errors.ts";
import { isId } from "../../core/id.ts";
import { makePrivateDir, namesIn, readRecord, writeRecord } from "../../core/state-files.ts";
import type { Answer, ApprovalRequest } from "./request.ts";

const VERSION = 1;
/** A folder with no request belongs to a call that is previewing or running, or to one that crashed. */
const ORPHAN_MS = 25 * 60 * 60 * 1000;

export interface ApprovalRecord {
  request: ApprovalRequest;
  /** Binds it to one caller's exact plan. */
  digest: string;
  pin?: unknown;
  answer?: Answer | undefined;
}

/** One folder for each approval, shared by all of a user's processes. Every step is one atomic file operation. */
export class ApprovalStore {
  readonly #root: string;

  constructor(settings: Settings) {
    this.#root = join(settings.stateDir, "approvals");
  }

  /** The live records, oldest first. Expired ones are deleted on the way, with what their previews saved. */
  list(): ApprovalRecord[] {
    const records = namesIn(this.#root).flatMap((id) => this.get(id) ?? []);
    return records.sort((a, b) => a.request.created.localeCompare(b.request.created));
  }

  /** The requests that still wait for a person. */
  pending(): ApprovalRequest[] {
    return this.list().flatMap(({ request, answer }) => (answer ? [] : request));
  }

  get(id: string): ApprovalRecord | undefined {
    if (!isId("apr", id)) return undefined;
    const record = readRecord<ApprovalRecord>(this.#path(id, "request.json"), VERSION);
    if (record && Date.parse(record.request.expires) > Date.now()) {
      return { ...record, answer: readRecord<Answer>(this.#path(id, "answer.json"), VERSION) };
    }
    const touched = statSync(this.#path(id), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (record || Date.now() - touched > ORPHAN_MS) this.remove(id);
    return undefined;
  }

  /** The request, or an error that says why it cannot be answered. */
  open(id: string): ApprovalRequest {
    const record = this.get(id);
    if (record && !record.answer) return record.request;
    const state = record?.answer
      ? `was already ${record.answer.verdict}`
      : "is not pending: it has expired, was used, or its caller has gone";
    throw new OpsbeltError("invalid", `Approval ${id} ${state}. "opsbelt approvals" lists the pending ones.`);
  }

  /** Records a person's answer. The first one holds. This runs nothing: only a live call can use it. */
  answer(id: string, answer: Answer): void {
    this.open(id);
    try {
      writeRecord(this.#path(id, "answer.json"), VERSION, answer, { once: true });
    } catch (error) {
      if (codeOf(error) === "EEXIST") this.open(id);
      throw error;
    }
  }

  create(record: ApprovalRecord): void {
    const { id, expires } = record.request;
    writeRecord(this.#path(id, "request.json"), VERSION, record);
    if (!existsSync(this.#path(id, "scratch"))) return;
    // What a preview saved can hold secrets, so it goes at expiry even if nobody looks again.
    setTimeout(() => this.get(id), Date.parse(expires) - Date.now() + 100).unref();
  }

  /** Takes a record for one use. Of several callers that try at once, one gets true. */
  claim(id: string): boolean {
    try {
      renameSync(this.#path(id, "request.json"), this.#path(id, "used.json"));
      return true;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return false;
      throw error;
    }
  }

  scratchDir(id: string): string {
    makePrivateDir(this.#path(id, "scratch"));
    return this.#path(id, "scratch");
  }

  remove(id: string): void {
    rmSync(this.#path(id), { recursive: true, force: true });
  }

  #path(id: string, name = ""): string {
    return join(this.#root, id, name);
  }
}
