import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { OpsbeltError } from "../../core/errors.ts";
import type { FileEffect } from "../../core/plan.ts";
import { gradePlan } from "../../runtime/grading.ts";
import type { ToolContext } from "../../runtime/tool.ts";
import { READ_FLAGS } from "./decode.ts";
import { fileError, notRegular } from "./effects.ts";

export const MAX_BYTES = 20_000_000;

export interface Snapshot {
  /** Absent when the file is too large to hold. */
  bytes?: Buffer;
  /** Differs whenever the content does. */
  stamp: string;
}

export function snapshot({ path, realPath }: FileEffect): Snapshot {
  let file: number | undefined;
  try {
    file = openSync(realPath, READ_FLAGS);
    const stats = fstatSync(file, { bigint: true });
    if (!stats.isFile()) throw notRegular(path);
    if (stats.size > MAX_BYTES) return { stamp: `${stats.ino} ${stats.size} ${stats.mtimeNs}` };
    const bytes = readFileSync(file);
    return { bytes, stamp: createHash("sha256").update(bytes).digest("hex") };
  } catch (error) {
    throw fileError("read", path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export function confirmUnchanged({ path }: FileEffect, { stamp }: Snapshot, pin: unknown): void {
  if (pin === undefined || pin === stamp) return;
  const advice = "Read it again, and repeat the call if it still applies.";
  throw new OpsbeltError("invalid", `${path} changed after its preview, so it was left alone. ${advice}`);
}

/** Whether the file holds credentials, and whether policy would let it be read with nobody asked. */
export async function readability(
  file: FileEffect,
  context: ToolContext,
): Promise<{ isCredential: boolean; isOpen: boolean }> {
  const plan = { target: {}, effects: [{ ...file, access: "read" as const }] };
  const { verdict } = await gradePlan(plan, context, () => false);
  return { isCredential: verdict.readsCredentials, isOpen: await context.runsUnasked(plan) };
}
