import { z } from "zod";
import type { ArgvEffect } from "../../core/plan.ts";
import { findProgram, missingProgram } from "../../exec/local/programs.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { commandFields, workingFolder } from "../fields.ts";
import { type CliPlan, effectOf, startCommand } from "./command.ts";
import type { CliPin, Invocation, Program } from "./program.ts";

interface CliTool<Shape extends z.ZodRawShape>
  extends Pick<Tool, "name" | "description" | "readOnly" | "alwaysChanges"> {
  /** `timeout` and `cwd` are added. */
  input: Shape;
  examples: z.input<z.ZodObject<Shape>>[];
  /** The program's arguments. `binary` picks a namesake, such as `tofu`. */
  command(input: z.output<z.ZodObject<Shape>>): string[] | (Invocation & { binary?: string });
}

/** The one path from a CLI tool's arguments to an `argv` effect, its preview and its run. */
export function cliTool<Shape extends z.ZodRawShape>(program: Program, { command, ...tool }: CliTool<Shape>): Tool {
  return defineTool<z.ZodObject, CliPlan["detail"]>({
    ...tool,
    input: z.object({ ...tool.input, ...commandFields(program.timeout) }),
    examples: tool.examples as Record<string, unknown>[],
    timeout: program.timeout,
    available: (settings) => findProgram(settings, program.name) !== undefined,
    needs: (settings) => missingProgram(settings, program.name).message,

    async plan(input, { settings }) {
      const common = input as { cwd?: string; timeout?: number };
      const built = command(input as z.output<z.ZodObject<Shape>>);
      const { binary = program.name, ...invocation } = Array.isArray(built) ? { args: built } : built;
      const { args, stdin, note }: Invocation = invocation;
      if (!findProgram(settings, binary)) throw missingProgram(settings, binary);
      const cwd = workingFolder(common.cwd, settings);
      const { target, env, held } = (await program.aim?.(invocation, cwd, settings)) ?? {};
      const effect: ArgvEffect = { kind: "argv", argv: [binary, ...args], stdin, env };
      return { target: { ...target, cwd }, effects: [effect], detail: { held, note }, timeout: common.timeout };
    },

    async preview(plan, context) {
      const { Previewer } = await import("./previewer.ts");
      return program.preview?.(effectOf(plan).argv.slice(1), new Previewer(program, plan, context));
    },

    async run(plan, context) {
      const { args = effectOf(plan).argv.slice(1), witnesses = [], refusal } = (context.pin ?? {}) as CliPin;
      if (refusal) return { status: "failed", text: refusal, audited: "not_started" };
      for (const witness of witnesses) {
        await (await import("./previewer.ts")).confirmWitness(program, plan, witness, context);
      }
      const outcome = await startCommand(
        program,
        plan,
        { args, sink: context.capture, change: context.change },
        context,
      );
      const succeeded = outcome.ending?.kind === "exited" && outcome.ending.code === 0;
      return succeeded && plan.detail.note ? { ...outcome, notes: [plan.detail.note] } : outcome;
    },
  });
}
