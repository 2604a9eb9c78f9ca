import { rmSync } from "node:fs";
import { codeOf, OpsbeltError } from "../core/errors.ts";
import { readRecord, writeRecord } from "../core/state-files.ts";

const VERSION = 1;
/** A lock with this process's id may be left by an earlier one, as in a container, so ours are also kept here. */
const held = new Set<string>();

/** Keeps a conversation to one question at a time, and gives the way to let it go. A dead process's lock is taken. */
export function lockConversation(conversationFile: string): () => void {
  const file = `${conversationFile}.lock`;
  const holder = readRecord<{ pid: number }>(file, VERSION)?.pid;
  const busy = (): OpsbeltError => {
    const fix = `Wait for its answer, or start a new conversation. If that is no opsbelt, delete ${file}.`;
    return new OpsbeltError("invalid", `The conversation is busy with another question (process ${holder}). ${fix}`);
  };
  if (held.has(file) || (holder !== undefined && holder !== process.pid && isAlive(holder))) throw busy();
  let written = true;
  try {
    writeRecord(file, VERSION, { pid: process.pid }, { once: holder === undefined });
  } catch (error) {
    // Any other failure is the disk's, which must not stop the work.
    if (codeOf(error) === "EEXIST" && readRecord(file, VERSION)) throw busy();
    written = false;
  }
  held.add(file);
  return () => {
    held.delete(file);
    if (written) rmSync(file, { force: true });
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
