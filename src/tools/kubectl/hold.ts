import { rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { makePrivateDir, PRIVATE_FILE } from "../../core/state-files.ts";
import { findKubeContext, type KubeContext } from "../../exec/local/kubeconfig.ts";
import type { Outcome } from "../../runtime/tool.ts";
import { type Argument, lastValue, wordsOf } from "../cli/arguments.ts";
import type { Start } from "../cli/program.ts";

export interface Held {
  files: string[];
  context: KubeContext;
}

/**
 * Runs kubectl with a kubeconfig that holds only the planned context in front of the user's. Flags would not do:
 * `--namespace` refuses a manifest that names another, and a plugin may not know `--context`.
 */
export async function holdContext(
  found: Argument[],
  args: string[],
  { files, context }: Held,
  start: Start,
  settings: Settings,
): Promise<Outcome> {
  const hasOwnFile = Boolean(lastValue(found, "--kubeconfig"));
  const front = hasOwnFile ? undefined : writeFront(join(settings.stateDir, "contexts"), context);
  if (front) {
    try {
      return await start(args, { KUBECONFIG: [front, ...files].join(delimiter) });
    } finally {
      rmSync(front, { force: true });
    }
  }

  // kubectl merges nothing with --kubeconfig. And the disk may be full, which is when reads are needed.
  const now = await findKubeContext(files, hasOwnFile ? context.name : lastValue(found, "--context"));
  if (JSON.stringify(now) !== JSON.stringify(context)) {
    throw new OpsbeltError("invalid", `The context ${context.name} changed, so nothing was run. Repeat the call.`);
  }
  if (!hasOwnFile) return start(args);
  const after = found.findLastIndex(({ flag }) => flag === "--kubeconfig") + 1;
  return start([...wordsOf(found.slice(0, after)), `--context=${context.name}`, ...wordsOf(found.slice(after))]);
}

function writeFront(folder: string, { name, entry }: KubeContext): string | undefined {
  const file = join(folder, newId("context"));
  const config = { apiVersion: "v1", kind: "Config", "current-context": name, contexts: [{ name, context: entry }] };
  try {
    makePrivateDir(folder);
    writeFileSync(file, JSON.stringify(config), { mode: PRIVATE_FILE });
    return file;
  } catch {
    return undefined;
  }
}
