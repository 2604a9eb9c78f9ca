import type { McpServer } from "../../config/sections/mcp-servers.ts";
import type { Settings } from "../../config/settings.ts";
import type { Check } from "../../core/check.ts";
import { messageOf, type OpsbeltError } from "../../core/errors.ts";
import { counted, visible } from "../../core/text.ts";
import { matchesAny, matchesWildcard } from "../../core/wildcard.ts";
import type { Tool } from "../../runtime/tool.ts";
import { mayName } from "./names.ts";
import { ExternalServer } from "./server.ts";
import { externalTool } from "./tool.ts";

export interface ExternalTools {
  tools: Tool[];
  /** Why a name or pattern finds no tool, when that is because its server is down. */
  explainAbsent(name: string): OpsbeltError | undefined;
  close(): Promise<void>;
}

/** Connects to the servers, all at once. One that is down costs its own tools and a line on stderr. */
export async function openServers(configs: McpServer[], settings: Settings): Promise<ExternalTools> {
  const servers = configs.map((config) => new ExternalServer(config, settings));
  const down = new Map<string, OpsbeltError>();

  async function toolsOf(server: ExternalServer): Promise<Tool[]> {
    try {
      const { tools: wanted = ["*"] } = server.config;
      const listed = (await server.listTools()).filter(({ name }) => matchesAny(wanted, name));
      return [...new Map(listed.map((tool) => [tool.name, externalTool(server, tool)])).values()];
    } catch (error) {
      down.set(server.config.name, error as OpsbeltError);
      console.error(visible(`opsbelt: ${messageOf(error)} Its tools are off.`));
      return [];
    }
  }

  return {
    tools: (await Promise.all(servers.map(toolsOf))).flat(),
    explainAbsent: (name) => [...down].find(([server]) => mayName(name, server))?.[1],
    async close() {
      await Promise.all(servers.map((server) => server.close()));
    },
  };
}

/** For `opsbelt doctor`: each server answers, and has the tools that the configuration names. */
export function checkServers(settings: Settings): Promise<Check[]> {
  return Promise.all(settings.mcp_servers.map((config) => check(new ExternalServer(config, settings))));
}

async function check(server: ExternalServer): Promise<Check> {
  const { name, url, tools = [], read_only: reads } = server.config;
  const subject = `MCP server ${name}`;
  try {
    const names = (await server.listTools()).map((tool) => tool.name);
    const wrong = [...tools, ...reads].find((pattern) => !names.some((each) => matchesWildcard(pattern, each)));
    if (!wrong) return { subject, state: "ok", detail: counted(names.length, "tool") };
    return { subject, state: "failed", detail: `it has no tool "${wrong}"`, fix: `Its tools: ${names.join(", ")}.` };
  } catch (error) {
    const fix = `Check its ${url ? "url and token" : "command, args and variables"} in mcp_servers, or raise start_seconds.`;
    return { subject, state: "failed", detail: messageOf(error), fix };
  } finally {
    await server.close();
  }
}
