import { closeSync, openSync, readFileSync, readSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { codeOf, OpsbeltError } from "../core/errors.ts";
import { isId } from "../core/id.ts";
import { namesIn } from "../core/state-files.ts";
import { clip } from "../core/text.ts";
import { parseJson } from "./json.ts";
import { lockConversation } from "./lock.ts";
import { type JournalRecord, textOf } from "./records.ts";
import type { Conversation, ConversationSummary, TranscriptEntry } from "./transcript.ts";

export const FORMAT_VERSION = 1;
export const ID_PREFIX = "conv";
const EXTENSION = ".jsonl";
const HEADER_BYTES = 4_096;

/** Saved conversations: one file each, a header line and then a record a line. It loads no model code. */
export class ConversationStore {
  readonly folder: string;

  constructor(settings: Pick<Settings, "stateDir">) {
    this.folder = join(settings.stateDir, "conversations");
  }

  /** The latest first. */
  list(): ConversationSummary[] {
    return namesIn(this.folder)
      .flatMap((name) => (name.endsWith(EXTENSION) && this.#header(name.slice(0, -EXTENSION.length))) || [])
      .sort((a, b) => b.updated.localeCompare(a.updated));
  }

  /** Like the methods below, throws `OpsbeltError` when there is no such conversation. */
  load(id: string): Conversation {
    const entries = new Map<unknown, TranscriptEntry>();
    const summary = this.summary(id);
    for (const record of this.records(id)) {
      if (record.type === "reply") {
        const text = textOf(record.parts);
        if (text.trim()) entries.set(record, { type: "assistant", time: record.time, text });
      } else if (record.type !== "notice" && record.type !== "shrunk") {
        entries.set(record.type === "call" ? record.id : record, record);
      }
    }
    return { ...summary, entries: [...entries.values()] };
  }

  /** The conversation as an incident report. */
  async exportMarkdown(id: string): Promise<string> {
    const { incidentReport } = await import("./report.ts");
    return incidentReport(this.load(id));
  }

  remove(id: string): void {
    this.summary(id);
    const unlock = lockConversation(this.fileOf(id));
    rmSync(this.fileOf(id));
    unlock();
  }

  /** Everything that was written, but for a line that a crash cut short. */
  records(id: string): JournalRecord[] {
    this.summary(id);
    const [, ...lines] = readFileSync(this.fileOf(id), "utf8").split("\n");
    return lines.flatMap((line) => parseJson<JournalRecord>(line) ?? []);
  }

  fileOf(id: string): string {
    return join(this.folder, id + EXTENSION);
  }

  summary(id: string): ConversationSummary {
    const summary = this.#header(id);
    if (summary) return summary;
    const message = `There is no conversation "${clip(id, 40)}" that this version can read.`;
    throw new OpsbeltError("invalid", `${message} "opsbelt conversations" lists them.`);
  }

  #header(id: string): ConversationSummary | undefined {
    if (!isId(ID_PREFIX, id)) return undefined;
    try {
      const header = parseJson<ConversationSummary & { v: number }>(firstLine(this.fileOf(id)));
      if (header?.v !== FORMAT_VERSION) return undefined;
      const { title, model, created } = header;
      return { id, title, model, created, updated: statSync(this.fileOf(id)).mtime.toISOString() };
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }
}

function firstLine(file: string): string {
  const descriptor = openSync(file, "r");
  try {
    const head = Buffer.alloc(HEADER_BYTES);
    return head.toString("utf8", 0, readSync(descriptor, head)).split("\n", 1)[0] ?? "";
  } finally {
    closeSync(descriptor);
  }
}
