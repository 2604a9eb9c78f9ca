import type { Command } from "commander";
import { withRuntime } from "../context.ts";

export function defineCheck(program: Command): void {
  program
    .command("check")
    .description("a read-only check-up of this machine, a host or a group; needs no model, key or configuration")
    .option("--host <name>", "an SSH host, a group or a comma list")
    .option("--json", "print the whole result object")
    .action(async ({ host, json }, command: Command) => {
      const { runCall } = await import("../run-call.ts");
      await withRuntime(command, { tools: ["host_check"] }, (runtime) =>
        runCall(runtime, "host_check", { host }, { json }),
      );
    });
}
