import { lstatSync, readlinkSync, type Stats, statSync } from "node:fs";
import type { Plan } from "../../core/plan.ts";
import { counted } from "../../core/text.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { gradedFile } from "./effects.ts";
import { firstPage, printable, walk, withSlash } from "./walk.ts";

const MAX_ENTRIES = 20_000;

interface Entry {
  name: string;
  /** For a link, that of its target. */
  type: "file" | "directory" | "other";
  size: number;
  link?: string;
}

export async function list(plan: Plan<{ recursive: boolean }>, context: RunContext): Promise<Outcome> {
  const folder = gradedFile(plan);
  const root = withSlash(folder.realPath);
  const entries: Entry[] = [];
  const { notes, isComplete } = await walk(
    folder,
    {
      depth: plan.detail.recursive ? Number.POSITIVE_INFINITY : 1,
      visit: (parent, { name }) => entries.length < MAX_ENTRIES && entries.push(describe(root, parent + name)) > 0,
    },
    context,
  );
  if (!isComplete && entries.length === MAX_ENTRIES) {
    notes.push(`Stopped at ${counted(MAX_ENTRIES, "entry", "entries")}. Narrow the path, or use search_files.`);
  }
  if (isComplete && entries.length === 0) notes.push("The folder is empty.");
  entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  const data = context.output.redactor.data({ entries, ...(isComplete ? {} : { truncated: true }) });
  return { ...firstPage(entries.map(line), notes, context), data };
}

function describe(root: string, name: string): Entry {
  const own = attempt(() => lstatSync(root + name));
  if (!own?.isSymbolicLink()) return { name, ...typeAndSize(own) };
  return { name, ...typeAndSize(attempt(() => statSync(root + name))), link: attempt(() => readlinkSync(root + name)) };
}

function typeAndSize(stats: Stats | undefined): Pick<Entry, "type" | "size"> {
  return { type: stats?.isFile() ? "file" : stats?.isDirectory() ? "directory" : "other", size: stats?.size ?? 0 };
}

/** An entry may vanish, or be a link to nowhere. It is still listed. */
function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function line({ name, type, size, link }: Entry): string {
  const mark = { file: `  ${size}`, directory: "/", other: "  (not a readable file)" }[type];
  return printable(`${name}${mark}${link === undefined ? "" : ` -> ${link}`}`);
}
