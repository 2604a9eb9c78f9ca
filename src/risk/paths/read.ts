import type { Finding } from "../finding.ts";
import { classifyHost } from "../network.ts";
import { brief, EVERY, isLiteral, SOME } from "../value.ts";
import { isDisk } from "./classes.ts";
import { credentialsBelow, isCredential } from "./credentials.ts";
import { holdsOwn, ownKind } from "./own.ts";
import { inspect, locate, withAliases } from "./resolve.ts";

const OTHER_FILES = /\.(conf|cfg|ini|xml|md|sh|py|[jt]s|go|rb|java|php|tf|sql|service|crt|pub)$/;

/** The path as written, and every other path that it is known to lead to. */
export function readPaths({ frame }: Finding, written: string): string[] {
  const paths = withAliases(frame, locate(frame, written));
  const real = inspect(frame, written, "read")?.realPath;
  return real === undefined || paths.includes(real) ? paths : [...paths, real];
}

/** The file's content is shown, copied or sent. */
export function read(finding: Finding, written: string): void {
  if (written === "-" || written === "") return;
  for (const path of readPaths(finding, written)) readOne(finding, path);
}

/** The same for everything in a folder. `skips` says which credentials cannot be among what is shown. */
export function readTree(finding: Finding, written: string, skips?: "keys" | "any"): void {
  const { frame } = finding;
  for (const path of readPaths(finding, written)) {
    readOne(finding, path);
    // A login starts in the home folder.
    const below = credentialsBelow(path === "." && !frame.elsewhere ? "~" : path, frame.scope.home);
    if (below !== undefined && below !== skips && skips !== "any") {
      finding.reveals(`reads everything in ${brief(path)}, where credentials are kept`);
    } else if (holdsOwn(frame, path))
      finding.reveals(`reads everything in ${brief(path)}, opsbelt's own files included`);
  }
}

/** Only a fact about the content is shown: a count, a checksum, whether it matches. */
export function probe(finding: Finding, written: string): void {
  const { frame } = finding;
  if (withAliases(frame, locate(frame, written)).some((path) => ownKind(frame, path) === "state"))
    read(finding, written);
}

/** Whether the content matches a pattern is shown, and enough such answers spell out a credential. */
export function guess(finding: Finding, written: string, recursive: boolean): void {
  const { frame } = finding;
  probe(finding, written);
  for (const path of readPaths(finding, written)) {
    if (isCredential(path, frame.scope.home) || ownKind(frame, path) || (recursive && holdsOwn(frame, path))) {
      finding.note("high", `tests what is in ${brief(path)}, where credentials may be`);
    }
  }
}

/** Files picked at any depth below a folder that holds opsbelt's own, by a name that does not rule those out. */
function mayPickOwn({ frame }: Finding, path: string): boolean {
  const at = path.indexOf(`/${SOME}`);
  return at >= 0 && !OTHER_FILES.test(path) && holdsOwn(frame, path.slice(0, at) || "/");
}

/** `</dev/tcp/db/5432` is a common way to try a port. */
function isNearby(socket: string): boolean {
  const host = socket.split("/")[3] ?? "";
  return isLiteral(host) && /^(loopback|private)$/.test(classifyHost(host));
}

function readOne(finding: Finding, path: string): void {
  const { frame } = finding;
  const own = ownKind(frame, path);
  if (own === "state" && !(path.endsWith(EVERY) && !ownKind(frame, path.slice(0, -2)))) {
    finding.note(
      "critical",
      "reads opsbelt's own state, which holds the console's credential and other callers' output",
    );
  } else if (own) finding.reveals("reads opsbelt's own files, which may hold credentials");
  else if (isCredential(path, frame.scope.home)) finding.reveals(`reads ${brief(path)}, which may hold credentials`);
  else if (mayPickOwn(finding, path)) finding.reveals(`reads ${brief(path)}, which may include opsbelt's own files`);
  else if (!path.startsWith("/dev/")) return;
  else if (/^\/dev\/(tcp|udp)\//.test(path) && !isNearby(path))
    finding.note("high", `opens a network connection through ${brief(path)}`);
  else if (isDisk(path)) finding.reveals(`reads the raw disk ${brief(path)}, and so any file on it`);
}
