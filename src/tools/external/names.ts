import { createHash } from "node:crypto";

const SEPARATOR = "__";
const LONGEST = 64;

/** A name that every model provider accepts. One that had to change gets a hash, so that two never become one. */
export function toolName(server: string, own: string): string {
  const name = server + SEPARATOR + own;
  if (name.length <= LONGEST && /^[\w-]+$/.test(name)) return name;
  const hash = createHash("sha256").update(own).digest("hex").slice(0, 6);
  return `${name.replace(/[^\w-]/g, "_").slice(0, LONGEST - hash.length - 1)}_${hash}`;
}

/** Whether a name, or a pattern with `*`, could mean a tool of this server. */
export function mayName(pattern: string, server: string): boolean {
  const prefix = server + SEPARATOR;
  const [start = "", ...rest] = pattern.split("*");
  return start.startsWith(prefix) || (rest.length > 0 && prefix.startsWith(start));
}
