import type { z } from "zod";
import { clip, suggestion } from "./text.ts";

export interface Problem {
  path: PropertyKey[];
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
  object: "keys with values",
  record: "keys with values",
  string: "text",
};

/** Turns zod's issues into sentences that name the fix. Parse with `reportInput`. */
export function explainIssues(issues: z.core.$ZodIssue[], schema: z.ZodType, noun: "key" | "argument"): Problem[] {
  return issues.flatMap((issue) => {
    const name = issue.path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
    const subject = name.replace(/^\./, "");
    if (issue.code !== "unrecognized_keys") {
      return { path: issue.path, message: `${subject || "the top level"} ${complaint(issue)}` };
    }
    const valid = keysAt(schema, issue.path);
    const where = subject ? ` in ${subject}` : "";
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `unknown ${noun} "${clip(key, 80)}"${where}.${suggestion(key, valid)} Valid ${noun}s: ${valid.join(", ") || "none"}.`,
    }));
  });
}

function complaint(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_value") {
    const valid = issue.values.map(String);
    const hint = typeof issue.input === "string" ? suggestion(issue.input, valid) : "";
    return `must be one of: ${valid.join(", ")}.${hint}`;
  }
  if (issue.code === "invalid_type") {
    const wanted = TYPE_NAMES[issue.expected] ?? issue.expected;
    return issue.input === undefined ? `is required (${wanted}).` : `must be ${wanted}.`;
  }
  const message = issue.message.replace(/\.$/, "");
  return message.startsWith("must ") ? `${message}.` : `is not valid: ${message}.`;
}

/** The parts of a zod definition that lead to an inner schema. */
interface Definition {
  shape?: Record<string, z.ZodType>;
  innerType?: z.ZodType;
  out?: z.ZodType;
  in?: z.ZodType;
  element?: z.ZodType;
  valueType?: z.ZodType;
  options?: z.ZodType[];
}

function keysAt(schema: z.ZodType | undefined, path: PropertyKey[]): string[] {
  if (!schema) return [];
  const definition = schema.def as Definition;
  const same = [definition.innerType, definition.in, definition.out, ...(definition.options ?? [])].filter(Boolean);
  if (same.length > 0) return [...new Set(same.flatMap((inner) => keysAt(inner, path)))];
  if (path.length === 0) return Object.keys(definition.shape ?? {});
  return keysAt(definition.shape?.[String(path[0])] ?? definition.element ?? definition.valueType, path.slice(1));
}
