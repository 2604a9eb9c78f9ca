import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import { OpsbeltError } from "../core/errors.ts";
import { resolvePath } from "../core/paths.ts";
import { inspectPath } from "../exec/local/inspect.ts";

const DAY_SECONDS = 86_400;

/** The two parameters of every tool that runs a command. */
export function commandFields(defaultSeconds: number) {
  return {
    timeout: z.number().positive().max(DAY_SECONDS).optional().describe(`Seconds, default ${defaultSeconds}`),
    cwd: z.string().min(1).optional(),
  };
}

/** The absolute folder that a local command runs in. A wrong one is refused before anyone is asked. */
export function workingFolder(cwd: string | undefined, settings: Settings): string {
  if (cwd === undefined) return settings.cwd;
  const folder = inspectPath(resolvePath(cwd, settings));
  if (folder?.type === "directory") return folder.realPath;
  throw new OpsbeltError(
    "invalid",
    `cwd ${resolvePath(cwd, settings)} is not a folder that can be entered. Correct it, or leave it out.`,
  );
}
