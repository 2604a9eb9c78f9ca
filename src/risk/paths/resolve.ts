import { posix } from "node:path";
import type { PathFacts } from "../../core/verdict.ts";
import type { Frame } from "../frame.ts";
import { isLiteral, UNKNOWN } from "../value.ts";

const UNTIDY = /\/\/|(^|\/)\.\.?(\/|$)|.\/$/;
const OTHER_ROOT = /^(\/proc\/[^/]+\/root)+(\/|$)/;
const MAX_PATH = 4096;

/** A path with no `.` or `..`. It is absolute if the folders are known, else it starts with `~` or is relative. */
export function locate(frame: Frame, written: string): string {
  const { cwd, home } = frame.scope;
  let path = written;
  if (path[0] === "~") path = expandTilde(path, home);
  else if (path[0] !== "/" && !/^[\ufdd0-\ufdd4]/.test(path)) path = cwd === "." ? path : `${cwd}/${path}`;
  if (path.startsWith("/proc/")) path = path.replace(/^\/proc\/self\/cwd(?=\/|$)/, () => cwd).replace(OTHER_ROOT, "/");
  if (UNTIDY.test(path)) path = tidy(path);
  return path.length > MAX_PATH ? `${path.slice(0, MAX_PATH)}${UNKNOWN}` : path;
}

function expandTilde(path: string, home: string): string {
  return path.replace(/^~([\w.-]*)(?=\/|$)/, (_, user) =>
    user === "" ? home : user === "root" ? "/root" : `/home/${user}`,
  );
}

function tidy(path: string): string {
  // `..` after an unknown piece could lead anywhere, so it must not cancel that piece.
  const kept = path.replace(/[\ufdd0-\ufdd4][^/]{0,255}(\/\.\.)+(?=\/|$)/g, UNKNOWN);
  if (kept[0] !== "~") return posix.normalize(kept).replace(/(.)\/$/, "$1");
  return tidy(`/home/~${kept.slice(1)}`).replace(/^\/home\/~/, "~");
}

/** The path, and what it stands for if an earlier command of the script links or moves something there. */
export function withAliases(frame: Frame, path: string): string[] {
  const paths = [path];
  for (const alias of frame.report.aliases) {
    if (alias.target !== undefined && isWithin(path, alias.path)) {
      paths.push(locate(frame, alias.target + path.slice(alias.path.length)));
    }
  }
  return paths;
}

/** From here on, what is at `written` is no longer what an inspection would find. */
export function alias(frame: Frame, written: string, target?: string): void {
  const { report } = frame;
  report.spend(report.aliases.length / 100);
  report.aliases.push({ path: locate(frame, written), target: target && locate(frame, target) });
}

export function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

export function baseName(path: string): string {
  return posix.basename(path);
}

/** What is at a path now, if that can be told. */
export function inspect(frame: Frame, written: string, purpose: "read" | "write"): PathFacts | undefined {
  const { context, aliases } = frame.report;
  if (!context.inspect || frame.elsewhere) return undefined;
  const path = locate(frame, written);
  if (!isLiteral(path) || (purpose === "write" && aliases.some((each) => isWithin(path, each.path)))) return undefined;
  // After a link, `..` leads somewhere other than the tidied path says.
  if (purpose === "write" && /[^./]\/+\.\.(\/|$)/.test(written)) return undefined;
  return context.inspect(path, purpose);
}
