import { appendFileSync, rmSync } from "node:fs";
import { codeOf, messageOf, OpsbeltError } from "../core/errors.ts";
import { newId } from "../core/id.ts";
import { makePrivateDir, PRIVATE_FILE, readRecord, writeRecord } from "../core/state-files.ts";
import { clip } from "../core/text.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import { type ConversationStore, FORMAT_VERSION, ID_PREFIX } from "./conversations.ts";
import type { JournalRecord } from "./records.ts";

const TITLE_LENGTH = 120;

/** One conversation, open for one question. Each record goes to disk as it happens. */
export class Journal {
  readonly id: string;
  readonly records: JournalRecord[];
  /** Why the disk is behind. The work goes on: a full disk is when it is needed. */
  unsaved: string | undefined;
  readonly #store: ConversationStore;
  readonly #redactor: Redactor;
  readonly #lockFile: string;
  #backlog = "";
  #locked = false;

  /** Without an id, the conversation is new. */
  constructor(store: ConversationStore, redactor: Redactor, id: string | undefined) {
    this.id = id ?? newId(ID_PREFIX);
    this.records = id === undefined ? [] : store.records(id);
    this.#store = store;
    this.#redactor = redactor;
    this.#lockFile = `${store.fileOf(this.id)}.lock`;
  }

  /** Takes the conversation for a question. Throws when another question is being worked on in it. */
  begin(question: string, model: string): void {
    this.#lock();
    if (this.records.length > 0) return;
    const title = clip(question.replace(/\s+/g, " "), TITLE_LENGTH);
    this.#backlog = JSON.stringify({ v: FORMAT_VERSION, title, model, created: new Date().toISOString() });
  }

  add(record: JournalRecord): void {
    this.records.push(record);
    // The line break comes first, to end whatever a crash or a full disk left half written.
    this.#backlog += `\n${JSON.stringify(this.#forDisk(record))}`;
    try {
      if (this.unsaved) makePrivateDir(this.#store.folder);
      appendFileSync(this.#store.fileOf(this.id), this.#backlog, { mode: PRIVATE_FILE });
      this.#backlog = "";
      this.unsaved = undefined;
    } catch (error) {
      this.unsaved = messageOf(error);
    }
  }

  end(): void {
    if (this.#locked) rmSync(this.#lockFile, { force: true });
    this.#locked = false;
  }

  /** A model can make up a password. Its signatures are left out: they hold only for the prompt as it was sent. */
  #forDisk(record: JournalRecord): JournalRecord {
    if (record.type !== "reply") return record;
    const parts = record.parts.map(({ provider: _signature, ...part }) =>
      part.type === "call"
        ? { ...part, args: this.#redactor.data(part.args) }
        : { ...part, text: this.#redactor.text(part.text) },
    );
    return { ...record, parts };
  }

  #lock(): void {
    const holder = readRecord<{ pid: number }>(this.#lockFile, FORMAT_VERSION)?.pid;
    const busy = new OpsbeltError(
      "invalid",
      `${this.id} is busy with another question (process ${holder}). Wait for its answer, or start a new conversation.`,
    );
    if (holder !== undefined && isAlive(holder)) throw busy;
    try {
      writeRecord(this.#lockFile, FORMAT_VERSION, { pid: process.pid }, { once: holder === undefined });
      this.#locked = true;
    } catch (error) {
      if (codeOf(error) === "EEXIST" && readRecord(this.#lockFile, FORMAT_VERSION)) throw busy;
    }
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
