import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Files, writeFiles } from "../../test/lab/components/process.ts";

export interface Home {
  dir: string;
  /** A bare environment with `HOME` there. */
  env: Record<string, string>;
}

/** A new home folder. It is on disk, not in memory, so that writing the audit costs what it costs a user. */
export function scratchHome(files: Files = {}, env: Record<string, string> = {}): Home {
  const dir = mkdtempSync(join(tmpdir(), "home-"));
  writeFiles(dir, files);
  const quiet = { AWS_EC2_METADATA_DISABLED: "true", CHECKPOINT_DISABLE: "1" };
  return { dir, env: { PATH: process.env.PATH ?? "", HOME: dir, LANG: "C.UTF-8", ...quiet, ...env } };
}
