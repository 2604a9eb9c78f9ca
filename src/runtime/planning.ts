import { OpsbeltError } from "../core/errors.ts";
import type { Effect, Plan } from "../core/plan.ts";
import { RISKS } from "../core/risk.ts";
import { clip, suggestion } from "../core/text.ts";
import { containsMask } from "../output/redact/mask.ts";
import { validateArguments } from "./arguments.ts";
import { unlessAbandoned } from "./clock.ts";
import type { Session } from "./session.ts";
import type { Tool, ToolContext } from "./tool.ts";

export async function findTool(session: Session, name: string): Promise<Tool> {
  const tool = session.tools.get(name);
  if (tool) return tool;
  const names = [...session.tools.keys()];
  const unknown = `There is no tool "${clip(name, 80)}".${suggestion(name, names)} The tools are: ${names.join(", ")}.`;
  throw (await session.explainAbsent(name)) ?? new OpsbeltError("invalid", unknown);
}

export async function planCall(tool: Tool, given: unknown, context: ToolContext): Promise<Plan> {
  const args = validateArguments(tool, given);
  const planned = await unlessAbandoned(tool.plan(args, context), context.signal);
  const plan: Plan = { target: {}, detail: undefined, ...planned };
  if (plan.effects.some(hasUnknownLevel)) {
    throw new OpsbeltError("internal", `The plan of ${tool.name} must give its risk as one of: ${RISKS.join(", ")}.`);
  }
  if (plan.effects.length > 0 && containsMask(JSON.stringify(args))) {
    const advice = "To change a file that holds a secret, use edit_file on the text around it.";
    throw new OpsbeltError(
      "invalid",
      `The arguments contain one of opsbelt's masks, which would replace the real secret. ${advice}`,
    );
  }
  const words = plan.effects.flatMap((effect) =>
    effect.kind === "script" ? effect.script : effect.kind === "argv" ? effect.argv : [],
  );
  if (words.some((word) => word.includes("\0"))) {
    throw new OpsbeltError("invalid", "A command cannot contain a NUL character. Write it as an escape: printf '\\0'.");
  }
  return plan;
}

/** A tool in plain JavaScript can misspell one, and no mode would then stop it. */
function hasUnknownLevel(effect: Effect): boolean {
  const claim = effect.kind === "declared" ? effect : effect.kind === "http" ? effect.meaning : undefined;
  return claim !== undefined && !RISKS.includes(claim.risk);
}
