import { readFileSync, statSync } from "node:fs";
import { messageOf, OpsbeltError } from "../core/errors.ts";
import { explainIssues } from "../core/schema-issues.ts";
import { type Config, configSchema } from "./schema.ts";
import type { Locate } from "./yaml.ts";

const MAX_BYTES = 4 * 1024 * 1024;

export function parseConfig(value: unknown, locate: Locate): Config {
  const given = withoutBlanks(value ?? {});
  const parsed = configSchema.safeParse(given, { reportInput: true });
  if (parsed.success) return parsed.data;
  const lines = explainIssues(parsed.error.issues.slice(0, 20), configSchema, "key")
    .slice(0, 20)
    .map((problem) => `${locate(problem.path)}: ${problem.message}`);
  throw new OpsbeltError("invalid", lines.join("\n"));
}

export async function readConfigFile(file: string): Promise<{ config: Config; locate: Locate }> {
  const text = readText(file);
  const { value, locate } = (await import("./yaml.ts")).parseYaml(text, file);
  return { config: parseConfig(value, locate), locate };
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error("it is larger than 4 MB");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, "\n");
  } catch (cause) {
    const advice = "Check the path in --config or OPSBELT_CONFIG, and save the file as UTF-8.";
    throw new OpsbeltError("invalid", `Cannot read the configuration ${file}: ${messageOf(cause)}. ${advice}`);
  }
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
