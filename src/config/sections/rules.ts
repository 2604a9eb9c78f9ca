import { z } from "zod";
import { keyword, listOf, risk } from "../fields.ts";

// A rule that can never match would protect nothing, and nobody would notice.
function someOf(item: z.ZodType<string, string>) {
  return listOf(item)
    .refine((list) => list.length > 0, "must name at least one, or be left out")
    .optional();
}

const name = z
  .string()
  .trim()
  .regex(/^[^,]+$/, "must be one name. Write several as a list: [a, b]");

const origin = z
  .string()
  .trim()
  .regex(
    /^(\*[^/,\s]*|[a-z*+]+:\/\/[^/,\s]+)\/?$/i,
    "must be a scheme and a host with no path, such as https://example.com",
  )
  // As origins are written when they are compared: with no last slash and no default port.
  .overwrite((text) => text.replace(/\/$/, "").replace(/^(http:.*):80$|^(https:.*):443$/i, "$1$2"));

const rule = z
  .strictObject({
    action: keyword(["allow", "ask", "deny"]),
    command: z.string().trim().min(1).optional().describe("Words of a command. * matches within one word."),
    tools: someOf(name),
    hosts: someOf(name).describe('Host or group names, with *. This machine is "local".'),
    contexts: someOf(name).describe("Kubernetes contexts, with *."),
    origins: someOf(origin).describe("Web origins, with *: https://*.example.com"),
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
