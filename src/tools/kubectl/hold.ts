import { createHash } from "node:crypto";
import { delimiter, join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { readRecord, writeRecord } from "../../core/state-files.ts";
import { findKubeContext, findKubeServer, type KubeContext } from "../../exec/local/kubeconfig.ts";
import type { Outcome } from "../../runtime/tool.ts";
import { type Argument, lastValue, wordsOf } from "../cli/arguments.ts";
import type { Start } from "../cli/program.ts";

const VERSION = 1;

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
    if ((await findKubeServer(files, context.entry?.cluster)) !== context.server) throw changed(context);
    return start(args, { KUBECONFIG: [front, ...files].join(delimiter) });
  }

  // kubectl merges nothing with --kubeconfig. And the disk may be full, which is when reads are needed.
  const now = await findKubeContext(files, hasOwnFile ? context.name : lastValue(found, "--context"));
  if (JSON.stringify(now) !== JSON.stringify(context)) throw changed(context);
  if (!hasOwnFile) return start(args);
  const after = found.findLastIndex(({ flag }) => flag === "--kubeconfig") + 1;
  return start([...wordsOf(found.slice(0, after)), `--context=${context.name}`, ...wordsOf(found.slice(after))]);
}

/** For a program that is told only the context's name: throws unless that still means the same cluster and user. */
export async function confirmCluster({ files, context }: Held): Promise<void> {
  const now = await findKubeContext(files, context.name);
  if (now?.server !== context.server || now?.entry?.user !== context.entry?.user) throw changed(context);
}

function changed({ name }: KubeContext): OpsbeltError {
  return new OpsbeltError("invalid", `The context ${name} changed, so nothing was run. Repeat the call.`);
}

/** One small file for each context, with names and no credentials. It is checked each time: a plugin may write to it. */
function writeFront(folder: string, { name, entry }: KubeContext): string | undefined {
  const config = { apiVersion: "v1", kind: "Config", "current-context": name, contexts: [{ name, context: entry }] };
  const wanted = JSON.stringify(config);
  const file = join(folder, createHash("sha256").update(wanted).digest("hex"));
  try {
    if (JSON.stringify(readRecord(file, VERSION)) !== wanted) writeRecord(file, VERSION, config);
    return file;
  } catch {
    return undefined;
  }
}
