import { createHash } from "node:crypto";
import { join } from "node:path";

/**
 * Each process appends to a chain of its own, so none waits for another. A chain's head file holds its length and last
 * hash, which shows a cut-off end; the register names every chain, which shows a deleted one.
 */
export interface AuditPaths {
  folder: string;
  register: string;
  chain(name: string): string;
  head(name: string): string;
}

export const CHAIN_SUFFIX = ".jsonl";

export function auditPaths(stateDir: string): AuditPaths {
  const folder = join(stateDir, "audit");
  return {
    folder,
    register: join(folder, "register"),
    chain: (name) => join(folder, name + CHAIN_SUFFIX),
    head: (name) => join(folder, `${name}.head`),
  };
}

/** `previous` is the hash before, or the chain's name for its first record. `body` is the line without its hash. */
export function hashOf(previous: string, body: string): string {
  return createHash("sha256").update(previous).update(body).digest("hex");
}

export function sealLine(body: string, hash: string): string {
  return `${body.slice(0, -1)},"hash":"${hash}"}\n`;
}

export function unsealLine(line: string): { body: string; hash: string } | undefined {
  const seal = /^,"hash":"([0-9a-f]{64})"}$/.exec(line.slice(-75));
  return seal?.[1] ? { body: `${line.slice(0, -75)}}`, hash: seal[1] } : undefined;
}
