import type { Command } from "commander";
import { OpsbeltError } from "../../core/errors.ts";
import { stopSignal, withRuntime, withToolOptions } from "../context.ts";
import { print, warn } from "../print.ts";

export function defineServe(program: Command): void {
  withToolOptions(program.command("serve"))
    .description("serve the web console, and MCP over HTTP at /mcp")
    .option("--port <n>", "0 picks a free one (default: 7411)")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .action(async (flags: { port?: string; host?: string }, command: Command) => {
      const port = flags.port === undefined ? undefined : parsePort(flags.port);
      const { serve } = await import("../../web/serve.ts");
      const terminal = { print, warn, interactive: process.stdout.isTTY === true };
      await withRuntime(command, { caller: "console" }, (runtime) =>
        serve(runtime, { host: flags.host || undefined, port }, terminal, stopSignal()),
      );
    });
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new OpsbeltError("invalid", "--port takes a whole number from 0 to 65535. 0 picks a free port.");
}
