import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { validateArguments } from "../../src/runtime/arguments.ts";
import { inputSchemaOf } from "../../src/runtime/input-schema.ts";
import { loadEverything } from "../../src/setup/toolbox.ts";
import { sandbox } from "../support/sandbox.ts";

const PLAIN_KEYWORDS = new Set(
  `type description properties required items enum default additionalProperties
   minimum maximum minItems maxItems maxLength`.split(/\s+/),
);
const TYPES = ["string", "number", "integer", "boolean", "array", "object"];

/** What some provider or client would refuse in a schema. */
function faultsIn(schema, path) {
  const odd = Object.keys(schema).filter((keyword) => !PLAIN_KEYWORDS.has(keyword));
  return [
    ...odd.map((keyword) => `${path} uses ${keyword}`),
    ...(TYPES.includes(schema.type) ? [] : [`${path} has no single type`]),
    ...(schema.type === "array" ? faultsIn(schema.items ?? {}, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => faultsIn(inner, `${path}.${name}`)),
  ];
}

describe.each(await loadEverything())("$name", (tool) => {
  test("has a plain schema", () => {
    const schema = inputSchemaOf(tool);
    expect(tool.name).toMatch(/^[a-z_]{1,40}$/);
    expect(schema.properties).toBeDefined();
    expect(faultsIn(schema, tool.name)).toEqual([]);
  });

  test("has examples that it accepts", () => {
    expect(tool.examples?.length).toBeGreaterThan(0);
    for (const example of tool.examples) expect(validateArguments(tool, example)).toBeTypeOf("object");
  });
});

test("the default list, with all six programs and a fleet of 200, costs at most 3,000 tokens", async () => {
  const programs = Object.fromEntries(
    ["kubectl", "git", "docker", "terraform", "aws", "helm"].map((name) => [name, { path: "/bin/sh" }]),
  );
  const hosts = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`web-${index}.eu.example.com`, {}]));
  const { client } = await sandbox({ config: { programs, ssh: { hosts } } }).mcp();
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(19);
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(3_000);
});
