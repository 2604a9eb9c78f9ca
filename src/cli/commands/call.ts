import type { Command } from "commander";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { withRuntime, withToolOptions } from "../context.ts";

export function defineCall(program: Command): void {
  withToolOptions(program.command("call"))
    .description("make one tool call")
    .argument("<tool>", 'a name from "opsbelt tools"')
    .argument("[arguments...]", "one JSON object, key=value pairs, or - to read the JSON from stdin")
    .option("--json", "print the whole result object")
    .option("--yes", "approve this one call (never a critical one)")
    .action(async (tool: string, words: string[], flags, command: Command) => {
      const [args, { runCall }] = await Promise.all([parseArguments(words), import("../run-call.ts")]);
      await withRuntime(command, { onlyCalls: tool }, (runtime) => runCall(runtime, tool, args, flags));
    });
}

async function parseArguments(words: string[]): Promise<unknown> {
  const [first = ""] = words;
  if (words.length === 1 && first === "-")
    return parseJson(await (await import("node:stream/consumers")).text(process.stdin));
  if (words.length === 1 && /^\s*[{[]/.test(first)) return parseJson(first);
  const args = new Map<string, string>();
  for (const word of words) {
    const [, key, value = ""] = /^([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (key === undefined) {
      throw new OpsbeltError(
        "invalid",
        `"${clip(word, 60)}" is not key=value. Quote a value that has spaces: command="df -h".`,
      );
    }
    if (args.has(key))
      throw new OpsbeltError("invalid", `${key} is given twice. For a list, write JSON: ${key}='["a","b"]'.`);
    args.set(key, value);
  }
  return Object.fromEntries(args);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new OpsbeltError(
      "invalid",
      `The arguments are not valid JSON (${messageOf(error)}). Fix them, or use key=value.`,
    );
  }
}
