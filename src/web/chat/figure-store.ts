import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ConversationStore } from "../../agent/conversations.ts";
import { newId } from "../../core/id.ts";
import { namesIn, readRecord, writeRecord } from "../../core/state-files.ts";
import type { Figure } from "../api/types.ts";
import { figureOf } from "./figure.ts";

const VERSION = 1;

/** The charts and tables of saved conversations, whose own files hold only what the model read. */
export class FigureStore {
  readonly #root: string;
  readonly #conversations: ConversationStore;

  constructor(stateDir: string, conversations: ConversationStore) {
    this.#root = join(stateDir, "figures");
    this.#conversations = conversations;
    this.sweep();
  }

  /** The figure in a call's data, if there is one. */
  save(conversation: string, call: string, data: unknown): Figure | undefined {
    const figure = figureOf(data);
    try {
      if (figure) writeRecord(join(this.#root, conversation, newId("figure")), VERSION, { call, figure });
    } catch {
      // A full disk must not end the work. The figure is shown while the turn lasts, and the result's text stays.
    }
    return figure;
  }

  /** By the call's id. */
  load(conversation: string): Map<string, Figure> {
    const folder = join(this.#root, conversation);
    const read = (name: string): { call: string; figure: Figure } | undefined =>
      readRecord(join(folder, name), VERSION);
    const records = namesIn(folder).flatMap((name) => read(name) ?? []);
    return new Map(records.map(({ call, figure }) => [call, figure]));
  }

  /** Deletes the figures of conversations that are gone. */
  sweep(): void {
    for (const id of namesIn(this.#root)) {
      if (!existsSync(this.#conversations.fileOf(id))) rmSync(join(this.#root, id), { recursive: true, force: true });
    }
  }
}
