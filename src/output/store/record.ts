import { join } from "node:path";

export const FORMAT_VERSION = 1;

/** `ID.json`. It says how much of `ID.log` is complete, so another process can read an output that still grows. */
export interface OutputRecord {
  owner: string;
  lines: number;
  headBytes: number;
  /** What came after the log file was full. `lostBytes` lie between the two. */
  tail?: { text: string; line: number; lostBytes: number };
}

export interface StoreLimits {
  /** Of one output, the store keeps this much of the start and this much of the end. */
  headBytes: number;
  tailBytes: number;
  totalBytes: number;
  outputs: number;
  ageMs: number;
}

const MB = 1024 * 1024;

export const STORE_LIMITS: StoreLimits = {
  headBytes: 127 * MB,
  tailBytes: MB,
  totalBytes: 512 * MB,
  outputs: 2_000,
  ageMs: 3 * 24 * 3_600_000,
};

export function filesOf(folder: string, id: string): { log: string; record: string } {
  return { log: join(folder, `${id}.log`), record: join(folder, `${id}.json`) };
}
