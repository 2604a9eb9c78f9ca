import { EVERY, isLiteral, ONE, SOME, STAR } from "../value.ts";

/** Whether a name could match a pattern in which `?` is one character and every other marker is any text. */
export function matchesName(pattern: string, name: string): boolean {
  let at = 0;
  let star = -1;
  let resume = 0;
  for (let index = 0; index < name.length;) {
    const next = pattern[at];
    if (next === ONE || next === name[index]) {
      at++;
      index++;
    } else if (next !== undefined && !isLiteral(next)) {
      star = at++;
      resume = index;
    } else if (star >= 0) {
      at = star + 1;
      index = ++resume;
    } else return false;
  }
  return /^[\ufdd0-\ufdda]*$/.test(pattern.slice(at));
}

/** How a path pattern could stand to a plain path: the same file, a folder above it, or something inside it. */
export function relation(pattern: string, path: string): "same" | "above" | "inside" | undefined {
  const wanted = pattern === "/" ? [""] : pattern.split("/");
  const names = path === "/" ? [""] : path.split("/");
  for (const [index, segment] of wanted.entries()) {
    const name = names[index];
    if (name === undefined) return "inside";
    if (segment === EVERY) return "same";
    if (segment === SOME) return matchesName(wanted.at(-1) ?? "", names.at(-1) ?? "") ? "same" : undefined;
    if (!matchesSegment(segment, name)) return undefined;
  }
  return wanted.length === names.length ? "same" : "above";
}

export function matchesSegment(segment: string, name: string): boolean {
  if (segment === name) return true;
  // A shell's wildcard does not match a leading dot, and nothing but the root matches the root.
  if (name === "" || name === "~" || (name[0] === "." && (segment[0] === STAR || segment[0] === ONE))) return false;
  return !isLiteral(segment) && matchesName(segment, name);
}
