import { z } from "zod";
import type { Tool } from "../../runtime/tool.ts";
import type { Invocation } from "../cli/program.ts";
import { cliTool } from "../cli/tool.ts";
import { assignments, flag, operand, optional } from "../cli/values.ts";
import { terraform } from "./program.ts";

const variables = z.record(z.string(), z.unknown()).optional().describe("Input variables, by name");
const change = {
  auto_approve: z.boolean().optional().describe("Default false: only show the plan. True asks a person, then acts"),
  var: variables,
};

function planOrRun(verb: "apply" | "destroy", input: z.output<z.ZodObject<typeof change>>): Invocation {
  const values = flag("-var", assignments(input.var));
  if (input.auto_approve) return { args: [verb, "-auto-approve", ...values] };
  const note = `This is only the plan: nothing was changed. To ${verb}, call again with auto_approve set to true.`;
  return { args: ["plan", ...flag("-destroy", verb === "destroy"), ...values], note };
}

export const tools: Tool[] = [
  cliTool(terraform, {
    name: "terraform_init",
    description: "Prepare a Terraform folder: its backend, modules and providers.",
    input: { backend_config: z.record(z.string(), z.unknown()).optional().describe("Backend settings, by name") },
    examples: [{ backend_config: { bucket: "shop-state" } }],
    alwaysChanges: true,
    command: (input) => ["init", ...flag("-backend-config", assignments(input.backend_config))],
  }),
  cliTool(terraform, {
    name: "terraform_plan",
    description: "Show what an apply would change.",
    input: { out: z.string().optional().describe("A file to save the plan in"), var: variables },
    examples: [{ var: { size: "large" } }],
    command: (input) => ["plan", ...flag("-out", input.out), ...flag("-var", assignments(input.var))],
  }),
  cliTool(terraform, {
    name: "terraform_apply",
    description: "Apply the configuration: exactly the plan that the approver saw.",
    input: change,
    examples: [{ auto_approve: true, var: { size: "large" } }],
    command: (input) => planOrRun("apply", input),
  }),
  cliTool(terraform, {
    name: "terraform_destroy",
    description: "Destroy all that the configuration manages: exactly the plan that the approver saw.",
    input: change,
    examples: [{}],
    command: (input) => planOrRun("destroy", input),
  }),
  cliTool(terraform, {
    name: "terraform_output",
    description: "Show the outputs in the state, or one of them.",
    input: { name: operand.optional(), json: z.boolean().optional() },
    examples: [{}],
    readOnly: true,
    command: ({ name, json }) => ["output", ...flag("-json", json), ...optional(name)],
  }),
];
