import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, messageOf, OpsbeltError } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import type { FileEffect } from "../../core/plan.ts";
import { PRIVATE_FILE } from "../../core/state-files.ts";
import { fileError, notRegular } from "./effects.ts";

const { COPYFILE_EXCL, O_NOFOLLOW, O_NONBLOCK, O_WRONLY, W_OK } = fs.constants;
/** A folder that takes no new file, an owner that cannot be given, a file that is a mount point. */
const CANNOT_SWAP = ["EACCES", "EPERM", "EINVAL", "EROFS", "ENOENT", "EBUSY", "EXDEV"];

/** Writes a whole file, and gives notes for the result. Synchronous, so no other call comes between check and write. */
export function save({ path, realPath, exists }: FileEffect, bytes: Buffer): string[] {
  try {
    if (exists) return replace(realPath, bytes);
    create(realPath, bytes);
    return [];
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw fileError("write", path, error);
    throw new OpsbeltError("invalid", `${path} appeared meanwhile, and was left alone. Repeat the call to replace it.`);
  }
}

function create(path: string, bytes: Buffer): void {
  makeFolder(dirname(path));
  throughDraft(path, bytes, undefined, (draft) => {
    try {
      // Unlike a rename, a link never replaces a file.
      fs.linkSync(draft, path);
    } catch {
      fs.copyFileSync(draft, path, COPYFILE_EXCL); // Some file systems have no links.
    }
  });
}

/** Node's recursive mkdir never returns where a folder is there but takes no new one, as in /proc. */
function makeFolder(path: string): void {
  if (fs.existsSync(path)) return;
  makeFolder(dirname(path));
  try {
    fs.mkdirSync(path);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

function replace(path: string, bytes: Buffer): string[] {
  const stats = fs.lstatSync(path);
  if (!stats.isFile()) throw notRegular(path);
  // A rename would get round a file that is read-only.
  fs.accessSync(path, W_OK);
  if (stats.nlink === 1) {
    try {
      throughDraft(path, bytes, stats, (draft) => fs.renameSync(draft, path));
      return [];
    } catch (error) {
      if (!CANNOT_SWAP.includes(codeOf(error) ?? "")) throw error;
    }
  }
  overwrite(path, bytes);
  return ["It was written in place, not atomically: a new copy could not keep its owner, links or mount."];
}

function throughDraft(path: string, bytes: Buffer, like: fs.Stats | undefined, publish: (draft: string) => void): void {
  const draft = join(dirname(path), `.${newId("opsbelt")}`);
  const file = fs.openSync(draft, "wx", like ? PRIVATE_FILE : 0o666);
  try {
    fs.writeFileSync(file, bytes);
    if (like) {
      // In this order: a change of owner clears the set-id bits.
      fs.fchownSync(file, like.uid, like.gid);
      fs.fchmodSync(file, like.mode);
    }
    fs.fsyncSync(file);
    publish(draft);
  } finally {
    fs.closeSync(file);
    fs.rmSync(draft, { force: true });
  }
}

function overwrite(path: string, bytes: Buffer): void {
  const file = fs.openSync(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
  let isTouched = false;
  try {
    claimRoom(file, bytes);
    isTouched = true;
    fs.writeFileSync(file, bytes);
    if (fs.fstatSync(file).size > bytes.length) fs.ftruncateSync(file, bytes.length);
  } catch (error) {
    if (!isTouched) throw error;
    throw new OpsbeltError(
      "internal",
      `Writing ${path} in place failed: ${messageOf(error)}. It may be partly written.`,
    );
  } finally {
    fs.closeSync(file);
  }
}

/** Writes the part that makes a file longer first, so that a full disk shows while the old content is whole. */
function claimRoom(file: number, bytes: Buffer): void {
  const { size } = fs.fstatSync(file);
  // There is nothing to lose, or it is a kernel setting, which takes one write.
  if (size === 0) return;
  try {
    for (let at = size; at < bytes.length;) at += fs.writeSync(file, bytes, at, bytes.length - at, at);
  } catch (error) {
    fs.ftruncateSync(file, size);
    throw error;
  }
}
