import { Hono } from "hono";
import { z } from "zod";
import { RISKS } from "../../core/risk.ts";
import { readAudit } from "../../runtime/audit/reader.ts";
import { verifyAudit } from "../../runtime/audit/verify.ts";
import type { Runtime } from "../../runtime/types.ts";
import { inputOf, type WebEnv } from "../http.ts";

const PAGE_CHARACTERS = 100_000;

const whole = z.coerce.number().int();

const auditQuery = z.strictObject({
  grep: z.string().optional(),
  risk: z.enum(RISKS).optional(),
  decision: z.enum(["allow", "ask", "deny", "invalid", "undecided"]).optional(),
  since: whole.optional(),
  until: whole.optional(),
  limit: whole.min(1).max(1_000).default(50),
});

const outputQuery = z.strictObject({
  grep: z.string().optional(),
  context: whole.min(0).max(100).optional(),
  start: whole.optional(),
  column: whole.min(1).optional(),
});

/** The audit and the stored outputs, of every caller: the person at the console owns them all. */
export function recordRoutes({ settings, output }: Runtime): Hono<WebEnv> {
  return new Hono<WebEnv>()
    .get("/audit", async (context) => context.json(readAudit(settings.stateDir, await inputOf(context, auditQuery))))
    .get("/audit/verification", async (context) => context.json(await verifyAudit(settings.stateDir)))
    .get("/outputs/:id", async (context) => {
      const options = {
        ...(await inputOf(context, outputQuery)),
        budget: PAGE_CHARACTERS,
        signal: context.req.raw.signal,
      };
      return context.json(await output.store.read(context.req.param("id"), options));
    });
}
