import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { startDaemon } from "../../test/lab/components/process.ts";
import type { Home } from "./home.ts";
import { CLI } from "./ours.ts";

export const TOKENS = {
  OPSBELT_MCP_TOKEN: "bench-mcp-0123456789abcdef",
  OPSBELT_CONSOLE_TOKEN: "bench-console-0123456789abcdef",
};

export interface Served {
  home: Home;
  url: string;
  pid: number;
  stop(): Promise<unknown>;
}

/** Starts `opsbelt serve` on a free port. */
export async function serve(home: Home): Promise<Served> {
  const variables = Object.entries({ ...home.env, ...TOKENS }).map((pair) => pair.join("="));
  const daemon = startDaemon(["env", "-i", ...variables, process.execPath, CLI, "serve", "--port", "0"], {
    cwd: home.dir,
  });
  await daemon.ready(() => daemon.log().includes("MCP:"));
  return { home, url: /http\S+/.exec(daemon.log())?.[0] ?? "", pid: daemon.pid, stop: () => daemon.stop() };
}

export async function connectOverHttp(url: string, modern: boolean): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" }, modern ? { versionNegotiation: { mode: "auto" } } : {});
  const requestInit = { headers: { Authorization: `Bearer ${TOKENS.OPSBELT_MCP_TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
  return client;
}
