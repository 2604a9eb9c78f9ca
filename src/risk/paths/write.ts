import type { Finding } from "../finding.ts";
import { brief, EVERY, FRESH, isGlob, isLiteral, isUnknown, SOME } from "../value.ts";
import { classOf, type PathClass, vitalTree } from "./classes.ts";
import { holdsOwn } from "./own.ts";
import { readPaths } from "./read.ts";
import { alias, inspect, isWithin, locate, withAliases } from "./resolve.ts";

/** `copy` replaces too, but with nothing to inspect its destination is taken to be new. `create` never replaces. */
export type WriteMode = "replace" | "copy" | "append" | "create";

export const TAMPERS = "changes opsbelt's own configuration, approvals or audit";

const NOTES = /\.(log|txt|md|csv|tsv|out|jsonl)$/;
const HARM: Partial<Record<PathClass, string>> = {
  network: "sends data over the network through {}",
  kernel: "writes to {}, which controls the kernel or a device",
  code: "writes {}, a file that makes other programs run code",
  credential: "writes {}, a file of credentials",
  system: "writes {}, which belongs to the system",
};

export function write(finding: Finding, written: string, mode: WriteMode = "replace"): void {
  const { frame } = finding;
  const path = locate(frame, written);
  const kind = classOf(frame, path);
  if (kind === "sink") return;
  for (const each of withAliases(frame, path)) noteClass(finding, each, each === path ? kind : classOf(frame, each));
  if (finding.risk === "critical" || kind === "network" || kind === "kernel") return;
  const facts = inspect(frame, written, "write");
  if (facts?.realPath !== undefined && facts.realPath !== path) {
    noteClass(finding, facts.realPath, classOf(frame, facts.realPath));
  }
  if (kind in HARM) return;

  const name = brief(path);
  const blind = !frame.report.context.inspect && frame.report.aliases.every((each) => !path.startsWith(each.path));
  const isScratch = blind && kind === "temporary" && namesScratch(finding, written, path);
  if (isUnknown(path) && (mode !== "create" || isUnknown(path.charAt(0)))) {
    finding.note("high", "writes to a path that is known only when it runs");
  } else if (mode === "create" || facts?.type === "missing" || isFresh(finding, path))
    finding.note("low", `creates ${name}`);
  else if (mode === "append") {
    const risk = !NOTES.test(path) && !isScratch ? "high" : kind === "temporary" ? "low" : "medium";
    finding.note(risk, `adds to the end of ${name}`);
  } else if (facts || isGlob(path)) finding.note("high", `overwrites ${name}`);
  else if (isScratch || (blind && mode === "copy")) finding.note("low", `creates ${name}, if it is new`);
  else finding.note("high", `overwrites ${name} if it exists`);
}

/** A working or home folder that happens to be under /tmp holds real work. */
function namesScratch({ frame }: Finding, written: string, path: string): boolean {
  const { scope, report } = frame;
  return !isWithin(path, scope.home) && (written[0] === "/" || scope.cwd !== report.context.cwd);
}

/** Made by mktemp, or stamped with the time or a process id in a temporary folder. */
function isFresh({ frame }: Finding, path: string): boolean {
  if (isGlob(path) || frame.report.aliases.length > 0) return false;
  return path.includes(FRESH) || (!isLiteral(path) && /^\/(var\/)?tmp\/[^/]*\w[^/]*$/.test(path));
}

function noteClass(finding: Finding, path: string, kind: PathClass): void {
  if (kind === "own") finding.note("critical", TAMPERS);
  else if (kind === "disk") finding.note("critical", `overwrites the disk ${brief(path)}, and all that is on it`);
  else if (path.endsWith(EVERY)) destroyTree(finding, path, "overwrites");
  const harm = HARM[kind];
  if (harm)
    finding.note(
      "high",
      harm.replace("{}", () => brief(path)),
    );
}

/** A file is changed where it is. */
export function edit(finding: Finding, written: string, verb = "rewrites"): void {
  for (const path of readPaths(finding, written)) {
    const kind = classOf(finding.frame, path);
    if (kind === "own" || kind === "disk") noteClass(finding, path, kind);
    else if (path.endsWith(EVERY) || vitalTree(finding.frame, path)?.isSystem) destroyTree(finding, path, verb);
  }
  finding.note("high", `${verb} ${brief(written)}`);
}

/** Files whose names are not known land in a folder. */
export function writeInto(finding: Finding, written: string, verb: string): void {
  const { frame } = finding;
  const path = locate(frame, written);
  const kinds = readPaths(finding, written).map((each) => classOf(frame, `${each === "/" ? "" : each}/x`));
  const isNew = frame.report.context.inspect
    ? path.includes(FRESH) || inspect(frame, written, "write")?.type === "missing"
    : kinds[0] === "temporary";
  if (kinds.includes("own")) finding.note("critical", TAMPERS);
  else if (isNew && !isUnknown(path) && kinds.every((kind) => kind === "temporary" || kind === "ordinary")) {
    finding.note("medium", `${verb} into ${brief(path)}`);
  } else finding.note("high", `${verb} into ${brief(path)}, over any files of the same names`);
  alias(frame, written);
}

export function remove(finding: Finding, written: string, recursive: boolean, verb = "deletes"): void {
  const { frame } = finding;
  const path = locate(frame, written);
  // Removing a link leaves its target alone, unless the path goes through the link.
  const through = /\/\.?$/.test(written) ? readPaths(finding, written) : throughFolder(finding, path);
  for (const each of [path, ...through]) {
    if (classOf(frame, each) === "own") finding.note("critical", TAMPERS);
    else if (recursive || each.endsWith(EVERY)) destroyTree(finding, each, verb);
    else if (isGlob(each) && vitalTree(frame, each)?.isSystem) destroyTree(finding, each, verb);
  }
  const what = isUnknown(path.charAt(0))
    ? "files that are named only when it runs"
    : path.includes(`/${SOME}`)
      ? `the matching files under ${brief(path.slice(0, path.indexOf(`/${SOME}`)) || "/")}`
      : brief(path);
  finding.note("high", `${verb} ${what}${recursive ? " and everything below" : ""}`);
}

function throughFolder(finding: Finding, path: string): string[] {
  const slash = path.lastIndexOf("/");
  if (slash <= 0) return [];
  return readPaths(finding, path.slice(0, slash)).map((folder) => (folder === "/" ? "" : folder) + path.slice(slash));
}

function destroyTree(finding: Finding, path: string, verb: string): void {
  const vital = vitalTree(finding.frame, path);
  if (vital) finding.note("critical", `${verb} everything in ${brief(vital.tree)}`);
  else if (holdsOwn(finding.frame, path))
    finding.note("critical", `${verb} ${brief(path)}, which holds opsbelt's own files`);
}

/** A change of owner, mode or attributes. Returns the path's class, which decides how much the change matters. */
export function changeAccess(finding: Finding, written: string, recursive: boolean): PathClass {
  const { frame } = finding;
  const kinds = readPaths(finding, written).map((path) => {
    const kind = classOf(frame, path);
    const whole = recursive || path.endsWith(EVERY);
    const vital = vitalTree(frame, path);
    if (kind === "own") finding.note("critical", TAMPERS);
    else if (whole && vital?.isSystem) {
      finding.note("critical", `changes who may use everything in ${brief(vital.tree)}, which breaks the system`);
    } else if (vital || (whole && holdsOwn(frame, path))) finding.note("high", `changes who may use ${brief(path)}`);
    else if (isUnknown(path.charAt(0)))
      finding.note("high", "changes who may use files that are named only when it runs");
    return kind;
  });
  return kinds.find((kind) => kind !== "ordinary" && kind !== "temporary") ?? "ordinary";
}

/** A file of settings that can name programs to run. It is trusted only where writing it would have needed approval. */
export function obey(finding: Finding, written: string): void {
  const { frame } = finding;
  const path = locate(frame, written);
  const kind = classOf(frame, path);
  if (kind === "temporary" || kind === "ordinary" || kind === "kernel" || (kind === "sink" && path !== "/dev/null")) {
    finding.note("high", `takes its settings from ${brief(written)}, which can make it run other programs`);
  }
}
