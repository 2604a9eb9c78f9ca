import type { z } from "zod";
import { OpsbeltError } from "../core/errors.ts";
import { explainIssues } from "../core/schema-issues.ts";
import { inputSchemaOf, type PropertySchema } from "./input-schema.ts";
import type { Tool } from "./tool.ts";

/** Gemini CLI adds this to every call, for its own scheduler. */
const CLIENT_ONLY = "wait_for_previous";
const strictInputs = new WeakMap<Tool, z.ZodObject>();

/** A tool's arguments, checked. A value of the wrong JSON type is converted when that is unambiguous. */
export function validateArguments(tool: Tool, given: unknown): Record<string, unknown> {
  const args = (typeof given === "string" ? parseJson(given || "{}") : given) ?? {};
  if (typeof args !== "object" || Array.isArray(args)) refuse(tool, ["the arguments must be one JSON object."]);

  const { properties } = inputSchemaOf(tool);
  // Models send null for an argument that they mean to leave out.
  const entries = Object.entries(args).filter(([name, value]) => name !== CLIENT_ONLY && value != null);
  const converted = Object.fromEntries(entries.map(([name, value]) => [name, convert(value, properties[name])]));

  const input = strictInput(tool);
  const parsed = input.safeParse(converted, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = explainIssues(parsed.error.issues, input, "argument");
  return refuse(tool, problems.map(({ message }) => message).slice(0, 10));
}

function strictInput(tool: Tool): z.ZodObject {
  return strictInputs.getOrInsertComputed(tool, () => (tool.schema ? tool.input : tool.input.strict()));
}

function convert(value: unknown, schema: PropertySchema | undefined): unknown {
  if (schema?.type === "array") {
    const list = typeof value === "string" && /^\s*[[{]/.test(value) ? parseJson(value) : value;
    return (Array.isArray(list) ? list : [list]).map((item) => convert(item, schema.items));
  }
  if (schema?.type === "string" && (typeof value === "number" || typeof value === "boolean")) return String(value);
  if (typeof value !== "string") return value;
  switch (schema?.type) {
    case "number":
    case "integer":
      return /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
    case "boolean":
      return /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
    case "object":
      return parseJson(value);
    default:
      return schema?.enum?.find((choice) => String(choice).toLowerCase() === value.toLowerCase()) ?? value;
  }
}

/** Text that is not JSON stays text, and validation then names the type that was wanted. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function refuse(tool: Tool, problems: string[]): never {
  const { properties, required = [] } = inputSchemaOf(tool);
  const names = Object.keys(properties).map((name) => (required.includes(name) ? `${name} (required)` : name));
  const lines = problems.map((problem) => `${tool.name}: ${problem}`);
  if (!lines.some((line) => line.includes("Valid arguments")))
    lines.push(`Valid arguments: ${names.join(", ") || "none"}.`);
  throw new OpsbeltError("invalid", lines.join("\n"));
}
