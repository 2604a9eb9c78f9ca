import { lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { PathFacts } from "../../core/verdict.ts";

const MAX_LINKS = 40;

/** What is at an absolute path on this machine, or nothing when that cannot be told. */
export function inspectPath(path: string): Required<PathFacts> | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { type: "missing", realPath: realPathOfMissing(path, MAX_LINKS) };
    const type = stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
    return { type, realPath: realpathSync.native(path) };
  } catch {
    return undefined;
  }
}

/** Where a write would land: through linked folders, and through a link whose target is not there yet. */
function realPathOfMissing(path: string, linksLeft: number): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isSymbolicLink()) return realpathSync.native(path);
  if (linksLeft === 0) throw new Error("too many links");
  const folder = realPathOfMissing(dirname(path), linksLeft);
  return stats ? realPathOfMissing(resolve(folder, readlinkSync(path)), linksLeft - 1) : join(folder, basename(path));
}
