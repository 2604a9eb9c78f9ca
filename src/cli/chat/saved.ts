import type { Command } from "commander";
import { ConversationStore } from "../../agent/conversations.ts";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { table } from "../../core/text.ts";
import { settingsFor } from "../context.ts";
import { cell, print, printJson } from "../print.ts";

export interface ResumeFlags {
  resume?: string;
  continue?: boolean;
}

/** The conversation that `--resume` or `--continue` names. */
export function conversationToResume(settings: Settings, flags: ResumeFlags): string | undefined {
  return flags.continue ? latest(new ConversationStore(settings)) : flags.resume;
}

export async function list(command: Command): Promise<void> {
  const all = new ConversationStore(await settingsFor(command)).list();
  const rows = all.map(({ id, updated, title }) => [id, updated.slice(0, 16).replace("T", " "), cell(title)]);
  if (command.opts().json) printJson(all);
  else print(rows.length > 0 ? table([["ID", "UPDATED (UTC)", "QUESTION"], ...rows]) : "No conversations yet.");
}

export async function exportOne(command: Command, named: string | undefined): Promise<void> {
  const store = new ConversationStore(await settingsFor(command));
  const id = named ?? latest(store);
  if (command.opts().json) printJson(store.load(id));
  else print(await store.exportMarkdown(id));
}

export async function remove(command: Command, id: string): Promise<void> {
  new ConversationStore(await settingsFor(command)).remove(id);
  print(`Deleted ${id}. Its calls stay in the audit.`);
}

function latest(store: ConversationStore): string {
  const id = store.list()[0]?.id;
  if (!id)
    throw new OpsbeltError("invalid", 'There is no conversation yet. Start one with "opsbelt ask" or "opsbelt chat".');
  return id;
}
