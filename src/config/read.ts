import { readFileSync, statSync } from "node:fs";
import type { Document } from "yaml";
import { messageOf, OpsbeltError } from "../core/errors.ts";
import { explainIssues } from "../core/schema-issues.ts";
import { type Config, configSchema } from "./schema.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** Says where a key was written: a file and a line, where there is a file. */
export type Locate = (path: PropertyKey[]) => string;

export function parseConfig(value: unknown, locate: Locate): Config {
  const given = withoutBlanks(value ?? {});
  const parsed = configSchema.safeParse(given, { reportInput: true });
  if (parsed.success) return parsed.data;
  const lines = explainIssues(parsed.error.issues, configSchema, "key").map(
    (problem) => `${locate(problem.path)}: ${problem.message}`,
  );
  throw new OpsbeltError("invalid", lines.slice(0, 20).join("\n"));
}

export async function readConfigFile(file: string): Promise<{ config: Config; locate: Locate }> {
  const text = readText(file);
  const yaml = await import("yaml");
  const lineCounter = new yaml.LineCounter();
  const document = yaml.parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;

  const [error] = [...document.errors, ...document.warnings];
  if (error) throw new OpsbeltError("invalid", `${at(error.pos[0])}: ${error.message}. ${fixFor(error.code)}`);
  let value: unknown;
  try {
    value = document.toJS();
  } catch (cause) {
    throw new OpsbeltError("invalid", `${file}: ${messageOf(cause)}. Put quotes around a value that starts with *.`);
  }
  const locate: Locate = (path) => at(offsetOf(yaml, document, path));
  return { config: parseConfig(value, locate), locate };
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error("it is larger than 4 MB");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (cause) {
    const advice = "Check the path in --config or OPSBELT_CONFIG, and save the file as UTF-8.";
    throw new OpsbeltError("invalid", `Cannot read the configuration ${file}: ${messageOf(cause)}. ${advice}`);
  }
}

function fixFor(code: string): string {
  if (code === "TAB_AS_INDENT") return "Indent with spaces.";
  if (code === "DUPLICATE_KEY") return "Merge the two entries.";
  if (code === "MULTIPLE_DOCS") return "Remove the --- line.";
  return "Check the indentation, and put quotes around a value that has : # * or !.";
}

/** Where the deepest existing step of a path starts. */
function offsetOf(yaml: typeof import("yaml"), document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = yaml.isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = yaml.isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (yaml.isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** A section with nothing under it (`rules:` with its entries commented out) means the same as none. */
function withoutBlanks(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  // These stay errors when blank: dropping one would loosen policy or turn more tools on.
  const mustHaveValue = ["mode", "tools", "toolsets"];
  return Object.fromEntries(
    Object.entries(value).filter(([key, inner]) => inner !== null || mustHaveValue.includes(key)),
  );
}
