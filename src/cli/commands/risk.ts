import type { Command } from "commander";
import { OpsbeltError } from "../../core/errors.ts";
import type { Decision } from "../../core/risk.ts";
import { shellQuote } from "../../core/text.ts";
import type { Assessment, Runtime } from "../../runtime/types.ts";
import { withRuntime } from "../context.ts";
import { EXIT } from "../exit-status.ts";
import { print, printJson, warn } from "../print.ts";

const MEANING: Record<Decision, string> = { allow: "it runs", ask: "it waits for a person", deny: "it is refused" };

export function defineRisk(program: Command): void {
  program
    .command("risk")
    .description("show a command's level, decision and reasons; runs nothing")
    .argument("[command...]", "the command, in quotes or after --")
    .option("--json", "print {risk, decision, reasons}")
    .option("--jsonl", 'read {"command"} lines from stdin, and print one JSON line for each')
    .allowUnknownOption()
    .helpOption("--help") // The -h of `risk df -h` belongs to df.
    .action((words: string[], { json, jsonl }, command: Command) =>
      withRuntime(command, { tools: [] }, async (runtime) => {
        if (jsonl) return assessLines(runtime);
        if (words.length === 0)
          throw new OpsbeltError("invalid", "Name a command: opsbelt risk 'systemctl restart nginx'");
        const assessment = await runtime.assess(commandOf(words));
        if (json) return printJson(assessment);
        const { risk, decision, reasons } = assessment;
        const head = `risk: ${risk}\ndecision: ${decision} (${MEANING[decision]} in ${runtime.mode} mode)`;
        print([head, ...reasons.map((reason) => `- ${reason}`)].join("\n"));
      }),
    );
}

/** The user's shell has taken the quotes off `risk -- sh -c 'a b'`, so they are put back. */
function commandOf(words: string[]): string {
  return words.map((word) => (words.length > 1 && /\s/.test(word) ? shellQuote(word) : word)).join(" ");
}

/** A bad line gets a refusal of its own, so that answers stay in step with the input. */
async function assessLines(runtime: Runtime): Promise<void> {
  const { createInterface } = await import("node:readline");
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (line.trim() === "") continue;
    const command = commandIn(line.trim());
    print(JSON.stringify(command === undefined ? refuseLine(number) : await runtime.assess(command)));
  }
}

function commandIn(line: string): string | undefined {
  try {
    const { command } = JSON.parse(line);
    return typeof command === "string" ? command : undefined;
  } catch {
    return undefined;
  }
}

function refuseLine(number: number): Assessment {
  const reason = `line ${number} is not a JSON object with a "command" string`;
  warn(`opsbelt: ${reason}.`);
  process.exitCode = EXIT.usage;
  return { risk: "high", decision: "deny", reasons: [reason] };
}
