import type { Command } from "commander";
import { stopSignal, withRuntime, withToolOptions } from "../context.ts";

export function defineMcp(program: Command): void {
  withToolOptions(program.command("mcp"))
    .description("serve the tools to an MCP client on stdio")
    .action(async (_flags, command: Command) => {
      const loading = import("../../mcp/stdio.ts");
      await withRuntime(command, { caller: "mcp" }, async (runtime) =>
        (await loading).serveOverStdio(runtime, stopSignal()),
      );
      // After a signal the transport still holds stdin. The immediate lets the last replies out first.
      setImmediate(() => process.stdin.destroy());
    });
}
