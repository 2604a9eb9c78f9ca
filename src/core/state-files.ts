import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "./errors.ts";
import { newId } from "./id.ts";

export const PRIVATE_FILE = 0o600;

export function makePrivateDir(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** The names in a folder; none when it is not there yet. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

/** A stored record of this format version; nothing when it is missing, damaged or of another version. */
export function readRecord<Stored>(file: string, version: number): Stored | undefined {
  try {
    const { v, ...record } = JSON.parse(readFileSync(file, "utf8"));
    return v === version ? record : undefined;
  } catch {
    return undefined;
  }
}

/** Writes a private record that readers see whole or not at all. With `once`, throws `EEXIST` if there is one. */
export function writeRecord(file: string, version: number, record: object, { once = false } = {}): void {
  makePrivateDir(dirname(file));
  const draft = `${file}.${newId("draft")}`;
  try {
    writeFileSync(draft, JSON.stringify({ v: version, ...record }), { mode: PRIVATE_FILE });
    (once ? linkSync : renameSync)(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
