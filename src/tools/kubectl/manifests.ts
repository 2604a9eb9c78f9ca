import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseAllDocuments } from "yaml";
import { type Argument, only } from "../cli/arguments.ts";
import { SOURCES } from "./flags.ts";

const MAX_BYTES = 200_000;
const NAMESPACE = /^[a-z\d-]{1,63}$/;

interface Manifest {
  metadata?: { namespace?: string };
  items?: Manifest[];
}

/** The namespaces that a command's manifests land in. Folders, URLs and large files are not opened to find out. */
export function namespacesIn(
  found: Argument[],
  { stdin = "", cwd, usual }: { stdin: string | undefined; cwd: string; usual: string },
): string {
  try {
    const sources = only(found, SOURCES).flatMap(({ value = "" }) => value.split(","));
    const objects = sources.flatMap((source) => objectsIn(source === "-" ? stdin : smallFile(resolve(cwd, source))));
    const names = [...new Set(objects.map(({ metadata }) => metadata?.namespace || usual))];
    if (names.length > 0 && names.every((name) => NAMESPACE.test(name))) return names.sort().join(" and ");
  } catch {
    // kubectl reports a manifest that is missing or broken.
  }
  return `${usual} (unless the manifests name another)`;
}

function smallFile(path: string): string {
  const stats = statSync(path);
  return stats.isFile() && stats.size > 0 && stats.size <= MAX_BYTES ? readFileSync(path, "utf8") : "";
}

function objectsIn(text: string): Manifest[] {
  if (text === "" || text.length > MAX_BYTES) throw new Error("not read");
  const documents = parseAllDocuments(text, { logLevel: "error" });
  return documents.map((document): Manifest => document.toJS()).flatMap((each) => (each ? (each.items ?? each) : []));
}
