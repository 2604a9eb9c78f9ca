import { z } from "zod";
import { OpsbeltError } from "../../core/errors.ts";
import type { Tool } from "../../runtime/tool.ts";
import { cliTool } from "../cli/tool.ts";
import { commandLine, containerCommand, flag, operand, optional } from "../cli/values.ts";
import { kubectl } from "./program.ts";

const place = {
  namespace: z.string().optional().describe("Default: the context's"),
  context: z.string().optional().describe("Default: the current one"),
};
const resource = operand.describe("A type, such as pods, or type/name");
const selector = z.string().optional().describe("Labels, such as app=web");
const pod = { pod: operand.describe("A pod, or deployment/NAME"), container: z.string().optional() };

function at({ namespace, context }: { namespace?: string | undefined; context?: string | undefined }): string[] {
  return [...flag("--namespace", namespace), ...flag("--context", context)];
}

export const tools: Tool[] = [
  cliTool(kubectl, {
    name: "kubectl_get",
    description: "List Kubernetes objects, or show one.",
    input: {
      resource,
      name: operand.optional(),
      ...place,
      output: z.string().optional().describe("wide, yaml, json, name or jsonpath=..."),
      selector,
      all_namespaces: z.boolean().optional(),
    },
    examples: [{ resource: "pods", namespace: "shop", output: "wide" }],
    readOnly: true,
    command: (input) => [
      ...["get", input.resource, ...optional(input.name), ...at(input)],
      ...flag("--output", input.output),
      ...flag("--selector", input.selector),
      ...flag("--all-namespaces", input.all_namespaces),
    ],
  }),
  cliTool(kubectl, {
    name: "kubectl_apply",
    description: "Create or update Kubernetes objects from a manifest or a file. The approver sees a diff.",
    input: {
      manifest: z.string().optional().describe("YAML or JSON"),
      filename: operand.optional().describe("A file, folder or URL, in place of manifest"),
      ...place,
    },
    examples: [{ filename: "deploy.yaml", namespace: "shop" }],
    alwaysChanges: true,
    command({ manifest, filename, ...input }) {
      if (!manifest === !filename) throw new OpsbeltError("invalid", "Give either manifest or filename.");
      return { args: ["apply", "-f", filename ?? "-", ...at(input)], stdin: manifest || undefined };
    },
  }),
  cliTool(kubectl, {
    name: "kubectl_delete",
    description: "Delete Kubernetes objects, by name or by labels.",
    input: { resource, name: operand.optional(), ...place, selector },
    examples: [{ resource: "pod", name: "web-0", namespace: "shop" }],
    alwaysChanges: true,
    command(input) {
      if (!input.name && !input.selector && !input.resource.includes("/")) {
        throw new OpsbeltError("invalid", "Give a name or a selector, to say which objects to delete.");
      }
      return ["delete", input.resource, ...optional(input.name), ...at(input), ...flag("--selector", input.selector)];
    },
  }),
  cliTool(kubectl, {
    name: "kubectl_logs",
    description: "Show a container's log.",
    input: {
      ...pod,
      ...place,
      tail: z.int().min(-1).optional().describe("The last lines only. Default: all"),
      previous: z.boolean().optional().describe("The run before the last restart"),
    },
    examples: [{ pod: "web-0", namespace: "shop", tail: 200 }],
    readOnly: true,
    command: (input) => [
      ...["logs", input.pod, ...at(input), ...flag("--container", input.container)],
      ...flag("--tail", input.tail),
      ...flag("--previous", input.previous),
    ],
  }),
  cliTool(kubectl, {
    name: "kubectl_exec",
    description: "Run a command in a pod, with no terminal.",
    input: { ...pod, ...place, command: commandLine },
    examples: [{ pod: "web-0", command: "df -h" }],
    command: (input) => [
      ...["exec", input.pod, ...at(input), ...flag("--container", input.container)],
      ...["--", ...containerCommand(input.command)],
    ],
  }),
  cliTool(kubectl, {
    name: "kubectl_describe",
    description: "Show the details and recent events of Kubernetes objects.",
    input: { resource, name: operand.optional(), ...place },
    examples: [{ resource: "pod", name: "web-0" }],
    readOnly: true,
    command: (input) => ["describe", input.resource, ...optional(input.name), ...at(input)],
  }),
];
