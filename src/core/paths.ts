import { resolve } from "node:path";

/** An absolute path from one that may be relative or start with `~`. */
export function resolvePath(path: string, from: { home: string; cwd: string }): string {
  return resolve(from.cwd, path === "~" || path.startsWith("~/") ? from.home + path.slice(1) : path);
}
