import { z } from "zod";
import type { Draft } from "../../runtime/present.ts";
import { defineTool, type Tool, type ToolContext } from "../../runtime/tool.ts";

const MAX_WAIT_SECONDS = 40;

function wait(id: string, seconds: number, { jobs, caller, signal, settings }: ToolContext): Promise<Draft> {
  // Short of the time after which this call would itself become a job.
  const limit = Math.min(seconds, MAX_WAIT_SECONDS, settings.job_after_seconds * 0.9);
  return jobs.wait(id, caller, limit * 1000, signal);
}

const jobWait = defineTool({
  name: "job_wait",
  description: "Wait for a [job_id]. Gives its new output, and its exit code once it has ended.",
  input: z.object({
    id: z.string(),
    timeout: z.number().nonnegative().optional().describe(`Seconds, default and at most ${MAX_WAIT_SECONDS}`),
  }),
  readOnly: true,
  plan: (detail) => ({ effects: [], detail }),
  run: async ({ detail }, context) => ({ relay: await wait(detail.id, detail.timeout ?? MAX_WAIT_SECONDS, context) }),
});

const jobStop = defineTool({
  name: "job_stop",
  description: "Stop a [job_id]: interrupts it, then kills it.",
  input: z.object({ id: z.string() }),
  plan: (detail) => ({ effects: [], detail }),
  async run({ detail: { id } }, context) {
    context.jobs.stop(id, context.caller);
    const ended = await wait(id, MAX_WAIT_SECONDS, context);
    const { fault, ...stopped } = ended;
    // A job that stopped is what was asked for.
    return { relay: fault === "cancelled" ? { ...stopped, status: "ok" } : ended };
  },
});

export const tools: Tool[] = [jobWait, jobStop];
