import { OpsbeltError } from "../../core/errors.ts";
import type { ArgvEffect, Plan } from "../../core/plan.ts";
import type { OutputSink } from "../../core/process.ts";
import type { Outcome, ToolContext } from "../../runtime/tool.ts";
import type { Program, Start } from "./program.ts";

export type CliPlan = Plan<{ held?: unknown; note?: string | undefined }>;

export function effectOf({ effects: [effect] }: CliPlan): ArgvEffect {
  if (effect?.kind !== "argv") throw new OpsbeltError("internal", "A CLI tool's plan has no command.");
  return effect;
}

/** Runs the plan's program with these arguments, on the plan's target. Previews and the real run both start here. */
export function startCommand(
  program: Program,
  plan: CliPlan,
  { args, env, sink, change }: { args: string[]; env?: ArgvEffect["env"]; sink: OutputSink; change: boolean },
  { local, signal, settings }: ToolContext,
): Promise<Outcome> {
  const effect = effectOf(plan);
  const start: Start = async (words, holding) => {
    const argv = [effect.argv[0] ?? program.name, ...words];
    const command = { ...effect, argv, env: { ...effect.env, ...env, ...holding }, cwd: plan.target.cwd };
    return { ending: await local.run(command, { sink, signal, change }) };
  };
  const { held } = plan.detail;
  return held && program.launch ? program.launch(args, held, start, settings) : start(args);
}
