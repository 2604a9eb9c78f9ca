import { type Command, Option } from "commander";
import { withRuntime, withToolOptions } from "../context.ts";

const saved = (): Promise<typeof import("../chat/saved.ts")> => import("../chat/saved.ts");

export function defineAsk(program: Command): void {
  withAgentOptions(program.command("ask"))
    .description("put one question to the built-in agent; piped input becomes context")
    .argument("<question...>")
    .option("--json", "print the answer, its calls and the token use as one object")
    .action(async (words: string[], flags, command: Command) => {
      const { askOnce } = await import("../chat/ask-once.ts");
      await withRuntime(command, {}, (runtime) => askOnce(runtime, words.join(" "), flags));
    });
  withAgentOptions(program.command("chat"))
    .description("talk to the built-in agent")
    .action(async (flags, command: Command) => {
      const { chat } = await import("../chat/chat.ts");
      await withRuntime(command, {}, (runtime) => chat(runtime, flags));
    });

  const conversations = program.command("conversations").description("list, export or delete saved conversations");
  conversations
    .command("list", { isDefault: true })
    .description("list them, the latest first")
    .option("--json", "print an array of {id, title, model, created, updated}")
    .action(async (_flags, command: Command) => (await saved()).list(command));
  conversations
    .command("export")
    .description("print one as a Markdown incident report")
    .argument("[id]", "default: the latest")
    .option("--json", "print its transcript instead")
    .action(async (id: string | undefined, _flags, command: Command) => (await saved()).exportOne(command, id));
  conversations
    .command("delete")
    .description("delete one")
    .argument("<id>")
    .action(async (id: string, _flags, command: Command) => (await saved()).remove(command, id));
}

function withAgentOptions(command: Command): Command {
  return withToolOptions(command)
    .option("--model <provider:model>", "use this model, whatever the configuration says")
    .option("--resume <id>", "go on with a saved conversation")
    .addOption(new Option("-c, --continue", "go on with the latest conversation").conflicts("resume"))
    .option("-v, --verbose", "show each call's output");
}
