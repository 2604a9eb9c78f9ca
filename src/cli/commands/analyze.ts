import type { Command } from "commander";

export function defineAnalyze(program: Command): void {
  program.command("analyze");
}
