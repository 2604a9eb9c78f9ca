import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { codeOf, messageOf, OpsbeltError } from "../core/errors.ts";
import type { Runtime } from "../runtime/types.ts";
import { limitFailures } from "./access/failures.ts";
import { guard } from "./access/guard.ts";
import { SignIn } from "./access/sign-in.ts";
import { consoleApi } from "./api/routes.ts";
import { consoleAssets } from "./assets.ts";
import { answerError, Refusal, type WebEnv } from "./http.ts";
import { type Caller, findCallers } from "./mcp/callers.ts";
import { McpEndpoint } from "./mcp/endpoint.ts";

const MAX_CONNECTIONS = 4_096;
/** Longer than clients and proxies keep an idle connection, so that they never send on one that is closing. */
const KEEP_ALIVE_MS = 75_000;
/** How long the last answers get to leave once every call has ended. */
const FLUSH_MS = 300;

export interface ServerOptions {
  host?: string | undefined;
  port?: number | undefined;
}

export interface WebServer {
  url: string;
  /** The first of `serve.origins`, else `url`. */
  publicUrl: string;
  /** It listens beyond loopback. */
  exposed: boolean;
  signIn: SignIn;
  callers: Caller[];
  /** Takes no more requests, stops reads, lets changes finish, and closes the runtime. */
  close(): Promise<void>;
}

export async function startServer(runtime: Runtime, options: ServerOptions = {}): Promise<WebServer> {
  const { host = runtime.settings.serve.host, port = runtime.settings.serve.port } = options;
  const origins = runtime.settings.serve.origins.map((origin) => new URL(origin));
  const address = await addressOf(host);
  const exposed = !/^(127\.|::1$)/.test(address);
  const callers = findCallers(runtime, { exposed });
  const signIn = new SignIn(runtime);
  const mcp = new McpEndpoint(callers);
  const stopping = new AbortController();

  const app = new Hono<WebEnv>()
    .onError((error, context) => answerError(error, context, runtime.output.redactor))
    .use(guard({ host, exposed, origins }), limitFailures(), (_context, next) => {
      if (stopping.signal.aborted) throw new Refusal(503, "opsbelt is stopping.");
      return next();
    })
    .get("/health", (context) => context.json({ status: "ok" }))
    .all("/mcp", (context) => mcp.handle(context))
    .route("/api", consoleApi({ runtime, signIn, callers, stopping: stopping.signal }))
    .get("/:name?", consoleAssets())
    .all("*", () => {
      throw new Refusal(404, "Nothing is here. The console is at /, and MCP at /mcp.");
    });

  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: 20_000, requestTimeout: 120_000 },
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );
  server.maxConnections = MAX_CONNECTIONS;
  const url = await listen(server, address, port);

  async function close(): Promise<void> {
    // The runtime hears first: after that, no cancellation reaches a change that is under way.
    const drained = runtime.close();
    stopping.abort();
    await drained;
    await sleep(FLUSH_MS);
    await mcp.close();
    server.close();
    server.closeAllConnections();
  }
  return { url, publicUrl: origins[0]?.origin ?? url, exposed, signIn, callers, close };
}

async function addressOf(host: string): Promise<string> {
  try {
    return (await lookup(host.replace(/^\[(.*)\]$/, "$1"))).address;
  } catch {
    throw new OpsbeltError("invalid", `Cannot listen on "${host}": give an address of this machine, with no port.`);
  }
}

async function listen(server: Server, address: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, address), "listening");
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error);
    const fix = codeOf(error) === "EADDRNOTAVAIL" ? "another --host" : "another --port, or --port 0 for a free one";
    throw new OpsbeltError("invalid", `Cannot listen on ${address} port ${port}: ${cause}. Give ${fix}.`);
  }
  const reachable = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`;
}
