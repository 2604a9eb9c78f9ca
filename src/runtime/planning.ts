import { OpsbeltError } from "../core/errors.ts";
import type { Plan } from "../core/plan.ts";
import { clip, suggestion } from "../core/text.ts";
import { containsMask } from "../output/redact/mask.ts";
import { validateArguments } from "./arguments.ts";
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
  const plan: Plan = { target: {}, detail: undefined, ...(await tool.plan(args, context)) };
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
