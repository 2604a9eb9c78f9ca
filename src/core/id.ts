import { randomUUID } from "node:crypto";

/** An unguessable id that is safe as a file name: `out_3f9a1c0b77de`. */
export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().slice(-12)}`;
}

/** Ids come back from models and end up in paths, so check their form first. */
export function isId(prefix: string, text: string): boolean {
  return text.startsWith(`${prefix}_`) && /^[0-9a-f]{12}$/.test(text.slice(prefix.length + 1));
}
