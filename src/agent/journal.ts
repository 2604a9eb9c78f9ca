import { appendFileSync } from "node:fs";
import { messageOf } from "../core/errors.ts";
import { PRIVATE_FILE, writeRecord } from "../core/state-files.ts";
import { clip } from "../core/text.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import { FORMAT_VERSION } from "./conversations.ts";
import type { JournalRecord } from "./records.ts";

const TITLE_LENGTH = 120;

/** A conversation that is being worked on. Each record goes to disk as it happens. */
export class Journal {
  readonly id: string;
  readonly records: JournalRecord[];
  /** Why the disk is behind. The work goes on: a full disk is when it is needed. */
  unsaved: string | undefined;
  readonly #file: string;
  readonly #redactor: Redactor;
  #header: object | undefined;
  #saved: number;

  /** A new conversation has no `records` yet, and starts with `start`. */
  constructor(id: string, file: string, records: JournalRecord[], redactor: Redactor) {
    this.id = id;
    this.records = records;
    this.#file = file;
    this.#redactor = redactor;
    this.#saved = records.length;
  }

  start(question: string, model: string): void {
    const title = clip(question.replace(/\s+/g, " "), TITLE_LENGTH);
    this.#header = { title, model, created: new Date().toISOString() };
  }

  add(record: JournalRecord): void {
    this.records.push(record);
    try {
      if (this.#header) writeRecord(this.#file, FORMAT_VERSION, this.#header);
      this.#header = undefined;
      for (const waiting of this.records.slice(this.#saved)) {
        // The line break comes first, to end whatever a crash or a full disk left half written.
        appendFileSync(this.#file, `\n${JSON.stringify(this.#forDisk(waiting))}`, { mode: PRIVATE_FILE });
        this.#saved++;
      }
      this.unsaved = undefined;
    } catch (error) {
      this.unsaved = messageOf(error);
    }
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
}
