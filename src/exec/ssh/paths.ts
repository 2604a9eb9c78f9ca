import type { PathFacts } from "../../core/verdict.ts";
import { pathWord } from "./lane/words.ts";

const TYPES: Record<string, PathFacts["type"]> = { f: "file", d: "directory", o: "other", m: "missing" };

// A path behind a folder that the user may not search only seems missing: sudo could still overwrite it.
// BusyBox and BSD have no readlink -m, so there the part that exists is resolved and the rest added.
const INSPECT = String.raw`
for path do
  type=m known=$path
  while [ ! -e "$known" ] && [ ! -L "$known" ]; do known=$(dirname "$known") || break; done
  real=$(readlink -m "$path" || { real=$(readlink -f "$known") && printf %s "$real${'${path#"$known"}'}"; })
  if [ -f "$path" ]; then type=f; elif [ -d "$path" ]; then type=d; elif [ -e "$path" ]; then type=o; else
    known=$real
    while [ -n "$known" ] && [ ! -e "$known" ]; do known=$(dirname "$known"); done
    [ -d "$known" ] && [ -x "$known" ] && [ ! -L "$real" ] || type=?
  fi
  printf '%s%s\0' "$type" "$real"
done 2>/dev/null`;

/** A script that only reads, and prints what is at each path. */
export function inspectionScript(paths: string[]): string {
  return `set -- ${paths.map(pathWord).join(" ")}${INSPECT}`;
}

/** A path of which nothing can be told is left out. */
export function readInspection(paths: string[], output: string): Map<string, PathFacts> {
  const answers = output.split("\0").slice(0, -1);
  const facts = new Map<string, PathFacts>();
  if (answers.length !== paths.length) return facts;
  for (const [index, path] of paths.entries()) {
    const answer = answers[index] ?? "";
    const type = TYPES[answer.charAt(0)];
    if (type && answer.charAt(1) === "/") facts.set(path, { type, realPath: answer.slice(1).replace(/^\/+/, "/") });
  }
  return facts;
}
