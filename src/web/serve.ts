import { once } from "node:events";
import { keepHeapSmall } from "../core/heap.ts";
import type { Runtime } from "../runtime/types.ts";
import { type ServerOptions, startServer } from "./server.ts";

/** Output that is not a terminal may end up in a file that a tool can read, so a link in it must not last. */
const LOGGED_LINK_MINUTES = 10;

export interface Terminal {
  print(line: string): void;
  warn(line: string): void;
  interactive: boolean;
}

/** Runs `opsbelt serve` until the signal aborts, and tells the person who started it how to get in. */
export async function serve(
  runtime: Runtime,
  options: ServerOptions,
  { print, warn, interactive }: Terminal,
  signal: AbortSignal,
): Promise<void> {
  const server = await startServer(runtime, options);
  keepHeapSmall();

  function printLink(): void {
    const token = interactive
      ? server.signIn.issue({ onUse: printLink })
      : server.signIn.issue({ minutes: LOGGED_LINK_MINUTES });
    const terms = interactive ? "" : `, for ${LOGGED_LINK_MINUTES} minutes; "kill -USR2 ${process.pid}" prints another`;
    print(`Console: ${server.publicUrl}/#token=${token} (works once${terms})`);
  }
  process.on("SIGUSR2", printLink);

  print(`opsbelt is serving at ${server.url}`);
  if (server.signIn.hasStandingToken && !interactive) print("Console: sign in with OPSBELT_CONSOLE_TOKEN.");
  else printLink();
  print(
    server.callers.length > 0
      ? `MCP:     ${server.publicUrl}/mcp for ${server.callers.map(({ name }) => name).join(", ")}`
      : "MCP:     off until you set OPSBELT_MCP_TOKEN, or serve.tokens in the configuration.",
  );
  if (server.exposed)
    warn("This is plain HTTP beyond loopback: tokens cross the network unless a TLS proxy is in front.");

  if (!signal.aborted) await once(signal, "abort");
  warn("Stopping. Changes that are under way finish first.");
  await server.close();
}
