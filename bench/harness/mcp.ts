import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Home } from "./home.ts";

/** How to start a Node program. */
export interface Launch {
  args: string[];
  home: Home;
}

export interface McpServer {
  client: Client;
  pid: number;
  /** The result's text. An error result throws. */
  call(tool: string, args?: Record<string, unknown>): Promise<string>;
  close(): Promise<void>;
}

const TEN_MINUTES = 600_000;

/** Starts a server on stdio and connects the official client: the same one for us and for every peer. */
export async function connect({ args, home }: Launch): Promise<McpServer> {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    env: home.env,
    cwd: home.dir,
    stderr: "pipe",
  });
  let log = "";
  transport.stderr?.on("data", (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  await client.connect(transport).catch((cause) => {
    throw new Error(`${args[0]} did not start:\n${log}`, { cause });
  });
  return {
    client,
    pid: transport.pid ?? 0,
    async call(name, toolArgs = {}) {
      const { content, isError } = await client.callTool({ name, arguments: toolArgs }, { timeout: TEN_MINUTES });
      const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
      if (isError) throw new Error(`${name} failed: ${text.slice(0, 1000)}`);
      return text;
    },
    close: () => client.close(),
  };
}
