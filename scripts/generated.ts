import { z } from "zod";
import { configSchema } from "../src/config/schema.ts";
import { inputSchemaOf, type PropertySchema } from "../src/runtime/input-schema.ts";
import type { Tool } from "../src/runtime/tool.ts";
import { ALWAYS, CLI_TOOLS, type Loader, TOOLSETS } from "../src/tools/toolsets.ts";

const INTRODUCTION = `# Tools

Generated from the definitions by \`npm run generate\`. \`opsbelt tools\` lists the ones that are on for you, and
[configuration](configuration.md#which-tools-are-on) says how to choose them. Required parameters are in bold.
`;

/** The files that derive from the source, by their path in the project. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const schema = {
    title: "opsbelt configuration",
    ...z.toJSONSchema(configSchema, { io: "input", target: "draft-7" }),
  };
  return { "docs/tools.md": await toolReference(), "config.schema.json": `${JSON.stringify(schema, null, 2)}\n` };
}

async function toolReference(): Promise<string> {
  const groups: [string, Loader[]][] = [
    ["One tool for each CLI", [CLI_TOOLS]],
    ["Always on", ALWAYS],
    ...Object.entries(TOOLSETS).map(([name, loaders]): [string, Loader[]] => [`Toolset \`${name}\``, loaders]),
  ];
  const described = new Set<Tool>();
  const sections = [INTRODUCTION];
  for (const [title, loaders] of groups) {
    sections.push(`## ${title}\n`);
    const tools = (await Promise.all(loaders.map((load) => load()))).flatMap((module) => module.tools);
    for (const tool of tools) {
      sections.push(described.has(tool) ? `Also [${tool.name}](#${tool.name}).\n` : entryFor(tool));
      described.add(tool);
    }
  }
  return sections.join("\n");
}

function entryFor(tool: Tool): string {
  const { properties, required = [] } = inputSchemaOf(tool);
  const rows = Object.entries(properties).map(([name, property]) => {
    const cells = [
      required.includes(name) ? `**${name}**` : name,
      plain(typeOf(property)),
      plain(property.description ?? ""),
    ];
    return `| ${cells.join(" | ")} |`;
  });
  const examples = (tool.examples ?? []).map((example) => JSON.stringify(example));
  return [
    `### ${tool.name}\n`,
    `${plain(tool.description)}\n`,
    ...(rows.length > 0 ? ["| Parameter | Type | Notes |", "|---|---|---|", ...rows, ""] : []),
    ...(examples.length > 0 ? ["```json", ...examples, "```\n"] : []),
  ].join("\n");
}

function typeOf(property: PropertySchema): string {
  if (property.enum) return property.enum.join(", ");
  return property.items ? `list of ${typeOf(property.items)}` : (property.type ?? "any");
}

function plain(text: string): string {
  return text.replace(/[\\|*<]/g, "\\$&");
}
