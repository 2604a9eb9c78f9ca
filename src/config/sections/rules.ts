import { z } from "zod";
import { keyword, names, risk } from "../fields.ts";

const rule = z
  .strictObject({
    action: keyword(["allow", "ask", "deny"]),
    command: z.string().trim().min(1).optional().describe("Words of a command. * matches within one word."),
    tools: names.optional(),
    hosts: names.optional().describe('Host or group names, with *. This machine is "local".'),
    contexts: names.optional().describe("Kubernetes contexts, with *."),
    origins: names.optional().describe("Web origins, with *: https://*.example.com"),
    min_risk: risk.optional().describe("The rule applies from this level up."),
    reason: z.string().optional().describe("Shown when the rule asks or denies."),
  })
  .refine(
    (given) =>
      given.action !== "allow" || given.command || given.tools || given.hosts || given.contexts || given.origins,
    {
      message: "an allow rule must say what it allows: add command, tools, hosts, contexts or origins",
    },
  );

export type Rule = z.output<typeof rule>;
export const rulesSection = z.array(rule);
