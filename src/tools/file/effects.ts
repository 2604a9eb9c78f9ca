import { statSync } from "node:fs";
import type { Settings } from "../../config/settings.ts";
import { codeOf, messageOf, OpsbeltError } from "../../core/errors.ts";
import { resolvePath } from "../../core/paths.ts";
import type { FileEffect, Plan } from "../../core/plan.ts";
import type { PathFacts } from "../../core/verdict.ts";
import { inspectPath } from "../../exec/local/inspect.ts";

const CAUSES: Record<string, string> = {
  EACCES: "permission denied. Use the shell tool with sudo, if that is allowed",
  EPERM: "the operation is not permitted",
  ENOENT: "it does not exist. list_directory shows what is there",
  ENOTDIR: "part of the path is a file, not a folder",
  ELOOP: "its links form a loop",
  ENAMETOOLONG: "the name is too long",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EROFS: "the file system is read-only",
  EAGAIN: "it is a stream, and has nothing now",
};

/** A system error in plain words. */
export function fileError(verb: string, path: string, error: unknown): OpsbeltError {
  if (error instanceof OpsbeltError) return error;
  return new OpsbeltError("invalid", `Cannot ${verb} ${path}: ${CAUSES[codeOf(error) ?? ""] ?? messageOf(error)}.`);
}

/** The effect of creating or replacing a regular file. */
export function writing(given: string, settings: Settings): FileEffect {
  const { path, realPath, type } = locate("write", given, settings);
  if (type === "other") throw notRegular(path);
  if (type === "directory" || given.endsWith("/")) {
    throw new OpsbeltError("invalid", `${path} is a folder. Give a file's path.`);
  }
  return { kind: "file", access: "write", path, realPath, exists: type !== "missing" };
}

/** The effect of reading a regular file, or listing a folder, that is there. */
export function existing(access: "read" | "list", given: string, settings: Settings): FileEffect {
  const { path, realPath, type } = locate(access, given, settings);
  if (type === "missing") throw fileError(access, path, { code: "ENOENT" });
  if (type === (access === "read" ? "file" : "directory"))
    return { kind: "file", access, path, realPath, exists: true };
  if (type === "other") throw notRegular(path);
  const advice = type === "file" ? "a file. Use read_file" : "a folder. Use list_directory";
  throw new OpsbeltError("invalid", `${path} is ${advice}.`);
}

export function notRegular(path: string): OpsbeltError {
  return new OpsbeltError("invalid", `${path} is a device, pipe or socket. The file tools handle only regular files.`);
}

/** The file that a plan is about, once it is sure that no link has been put in its way since it was graded. */
export function gradedFile({ effects }: Pick<Plan, "effects">): FileEffect {
  const effect = effects.at(-1) as FileEffect;
  if (inspectPath(effect.realPath)?.realPath === effect.realPath) return effect;
  throw new OpsbeltError("invalid", `${effect.path} now leads somewhere else, so it was left alone. Repeat the call.`);
}

function locate(verb: string, given: string, settings: Settings): Required<PathFacts> & { path: string } {
  if (given.includes("\0")) throw new OpsbeltError("invalid", "A path cannot contain a NUL character.");
  const path = resolvePath(given, settings);
  const facts = inspectPath(path);
  if (facts) return { path, ...facts };
  try {
    statSync(path);
  } catch (error) {
    throw fileError(verb, path, error);
  }
  throw notRegular(path);
}
