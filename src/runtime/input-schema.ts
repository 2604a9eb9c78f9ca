import { z } from "zod";
import type { Tool } from "./tool.ts";

/** The plain subset of JSON Schema that every model provider accepts. */
export interface InputSchema {
  type: "object";
  properties: Record<string, PropertySchema>;
  required?: string[];
  [keyword: string]: unknown;
}

export interface PropertySchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: PropertySchema;
  [keyword: string]: unknown;
}

const cache = new WeakMap<Tool, InputSchema>();

export function inputSchemaOf(tool: Tool): InputSchema {
  let schema = tool.schema ?? cache.get(tool);
  if (!schema) {
    const { $schema: _dialect, ...exported } = z.toJSONSchema(tool.input, { io: "input", override: simplify });
    schema = { ...exported, type: "object", properties: exported.properties ?? {} } as InputSchema;
    cache.set(tool, schema);
  }
  return schema;
}

/** Drops what some providers refuse, and what costs tokens without guiding a model. Validation still applies it. */
function simplify({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  for (const keyword of ["propertyNames", "minLength", "exclusiveMinimum", "pattern"]) delete jsonSchema[keyword];
  for (const bound of ["minimum", "maximum"]) {
    if (Math.abs(Number(jsonSchema[bound])) >= 86_400) delete jsonSchema[bound];
  }
}
