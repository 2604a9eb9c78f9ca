import { messageOf, OpsbeltError } from "../core/errors.ts";
import type { Plan } from "../core/plan.ts";
import type { Fault } from "../core/result.ts";
import { Stop, unlessAbandoned } from "./clock.ts";
import type { Outcome, RunContext, Tool } from "./tool.ts";

/** Runs an approved plan. Whatever it throws becomes an outcome, so output so far is kept. */
export async function execute(tool: Tool, plan: Plan, context: RunContext): Promise<Outcome> {
  try {
    const running = tool.run ? tool.run(plan, context) : runCommand(plan, context);
    // Executors stop their commands and then say how that went. Other code may never look at the signal.
    const isCommand = plan.effects.some(({ kind }) => kind === "script" || kind === "argv");
    const outcome = await (isCommand ? running : unlessAbandoned(running, context.signal));
    return typeof outcome === "string" ? { text: outcome } : (outcome ?? {});
  } catch (error) {
    const { fault, message } = explain(error, context.signal);
    const doubt =
      context.change && !(error instanceof OpsbeltError) ? ["The change may have been made, in whole or in part."] : [];
    return { status: "error", fault, notes: [message, ...doubt] };
  }
}

/** Runs a plan's one script or argv on this machine. */
export async function runCommand({ effects, target }: Plan, context: RunContext): Promise<Outcome> {
  const [effect, ...others] = effects;
  if ((effect?.kind !== "script" && effect?.kind !== "argv") || others.length > 0 || target.hosts) {
    throw new OpsbeltError("invalid", "A tool with no run() must plan exactly one local script or argv.");
  }
  const { local, capture, signal, change } = context;
  return { ending: await local.run({ ...effect, cwd: target.cwd }, { sink: capture, signal, change }) };
}

export function explain(error: unknown, signal: AbortSignal): { fault: Fault; message: string } {
  if (error instanceof OpsbeltError) return { fault: error.fault, message: error.message };
  if (!(signal.reason instanceof Stop)) return { fault: "internal", message: `The call failed: ${messageOf(error)}` };
  return { fault: signal.reason.kind === "cancelled" ? "cancelled" : "timeout", message: `${signal.reason.message}.` };
}
