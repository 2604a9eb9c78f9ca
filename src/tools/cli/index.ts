import { z } from "zod";
import { OpsbeltError } from "../../core/errors.ts";
import { splitWords } from "../../risk/shell/split.ts";
import type { Tool } from "../../runtime/tool.ts";
import { docker } from "../docker/program.ts";
import { git } from "../git/program.ts";
import { kubectl } from "../kubectl/program.ts";
import { terraform } from "../terraform/program.ts";
import { aws } from "./aws.ts";
import { helm } from "./helm.ts";
import type { Program } from "./program.ts";
import { cliTool } from "./tool.ts";

function passThrough(program: Program, example: string, more = ""): Tool {
  const { name } = program;
  const names = program === terraform ? [name, "tofu"] : [name];
  return cliTool(program, {
    name,
    description: `Run ${name}, with no shell or pipes.${more}`,
    input: {
      command: z.string().min(1).describe(`Arguments: ${example}`),
      ...(program === kubectl ? { stdin: z.string().optional().describe("A manifest, for -f -") } : {}),
    },
    examples: [{ command: example }],
    command(input) {
      const words = splitWords(input.command);
      const binary = names.find((each) => each === words[0]);
      const args = binary ? words.slice(1) : words;
      if (args.length === 0) throw new OpsbeltError("invalid", `Give ${name} its arguments, such as: ${example}`);
      return { binary, args, stdin: input.stdin as string | undefined };
    },
  });
}

export const tools: Tool[] = [
  passThrough(kubectl, "get pods -n shop -o wide", " Pick a cluster with --context."),
  passThrough(git, "log --oneline -5"),
  passThrough(docker, "ps -a"),
  passThrough(terraform, "plan", " An approved apply uses the plan that the approver saw."),
  passThrough(aws, "ec2 describe-instances"),
  passThrough(helm, "list -A"),
];
