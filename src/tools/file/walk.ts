import { type Dir, type Dirent, opendirSync, readdirSync, statSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import type { FileEffect } from "../../core/plan.ts";
import { clip, counted, visible } from "../../core/text.ts";
import { inspectPath } from "../../exec/local/inspect.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { fileError } from "./effects.ts";
import { NOTE_ROOM, pageLength, passLines } from "./page.ts";

const BATCH = 64;
const LARGE_FOLDER_BYTES = 16_384;
const SLICE_MS = 20;
/** Time kept back from the deadline, to return what was found. */
const CLOSING_MS = 2_000;
const OUT_OF_TIME = "Time ran out, so this is partial. Narrow the path.";
const NAMED_FOLDERS = 3;
const KERNEL_FOLDERS = ["/proc", "/sys"];

export interface Walk {
  depth: number;
  /** `folder` is relative to the root, and empty or ending in a slash. Returning false ends the walk. */
  visit(folder: string, entry: Dirent): boolean;
}

/** Visits a tree level by level, so a bound keeps what is nearest. Links are never followed. Gives notes on gaps. */
export async function walk(
  { path, realPath }: FileEffect,
  { depth, visit }: Walk,
  { settings, signal, deadline }: RunContext,
): Promise<{ notes: string[]; isComplete: boolean }> {
  const root = withSlash(realPath);
  const state = withSlash(inspectPath(settings.stateDir)?.realPath ?? settings.stateDir);
  if (root.startsWith(state)) return { notes: ["This is opsbelt's own state, which is left out."], isComplete: false };
  const barred = [state, ...KERNEL_FOLDERS.map(withSlash)];
  const gaps = { unreadable: [] as string[], skipped: [] as string[] };
  const ended = (isComplete: boolean, ...notes: string[]): { notes: string[]; isComplete: boolean } => ({
    notes: [...name("Could not read", gaps.unreadable), ...name("Did not enter", gaps.skipped), ...notes],
    isComplete,
  });

  let [seen, sliceEnd] = [0, Date.now() + SLICE_MS];
  for (let level = 1, folders = [""]; folders.length > 0; level++) {
    const deeper: string[] = [];
    for (const folder of folders) {
      const onError = (error: unknown): void => {
        if (folder === "") throw fileError("list", path, error);
        gaps.unreadable.push(folder);
      };
      for (const entry of entriesOf(root + folder, onError)) {
        if (++seen % BATCH === 0 && Date.now() > sliceEnd) {
          await breathe();
          signal.throwIfAborted();
          if (Date.now() > deadline - CLOSING_MS) return ended(false, OUT_OF_TIME);
          sliceEnd = Date.now() + SLICE_MS;
        }
        if (entry.isDirectory()) {
          const inner = `${folder}${entry.name}/`;
          if (level < depth) (barred.includes(root + inner) ? gaps.skipped : deeper).push(inner);
          if (root + inner === state) continue;
        }
        if (!visit(folder, entry)) return ended(false);
      }
    }
    folders = deeper;
  }
  return ended(true);
}

/** One read is faster, but the folder that has used up a disk's inodes holds millions of entries. */
function entriesOf(folder: string, onError: (error: unknown) => void): Iterable<Dirent> {
  try {
    const isLarge = statSync(folder).size > LARGE_FOLDER_BYTES;
    return isLarge ? inBatches(folder, onError) : readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    onError(error);
    return [];
  }
}

function* inBatches(folder: string, onError: (error: unknown) => void): Generator<Dirent> {
  let open: Dir | undefined;
  try {
    open = opendirSync(folder, { bufferSize: BATCH });
    for (let entry = open.readSync(); entry; entry = open.readSync()) yield entry;
  } catch (error) {
    onError(error);
  } finally {
    open?.closeSync();
  }
}

export function withSlash(folder: string): string {
  return folder.endsWith("/") ? folder : `${folder}/`;
}

/** A name on one line, whatever it holds. */
export function printable(name: string): string {
  return visible(name).replaceAll("\n", "\\n");
}

/** The first page of a listing, with the whole of it stored. A digest would fold the names into patterns. */
export function firstPage(lines: string[], notes: string[], { output, settings }: RunContext): Outcome {
  const all = output.redactor.text(lines.join("\n"));
  const text = all.slice(0, pageLength(all, settings.output.max_characters - NOTE_ROOM - notes.join("\n").length));
  if (text.length === all.length) return { text, notes, redacted: true };
  const more = `The first ${passLines(text).count} of ${counted(lines.length, "line")}. read_output has the rest.`;
  return { text, full: all, notes: [more, ...notes], redacted: true };
}

function name(what: string, folders: string[]): string[] {
  if (folders.length === 0) return [];
  const named = folders.slice(0, NAMED_FOLDERS).map((folder) => clip(printable(folder), 60));
  return [
    `${what} ${counted(folders.length, "folder")}: ${named.join(", ")}${folders.length > NAMED_FOLDERS ? ", …" : ""}`,
  ];
}
