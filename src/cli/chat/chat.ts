import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { type Agent, type AskOptions, createAgent } from "../../agent/agent.ts";
import { digestContext } from "../../agent/context.ts";
import { ConversationStore } from "../../agent/conversations.ts";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { resolvePath } from "../../core/paths.ts";
import { PRIVATE_FILE } from "../../core/state-files.ts";
import { table } from "../../core/text.ts";
import type { Approver } from "../../runtime/approvals/request.ts";
import type { Runtime } from "../../runtime/types.ts";
import { stopSignal } from "../context.ts";
import { EXIT, exitStatusOfFault } from "../exit-status.ts";
import { cell, warn } from "../print.ts";
import { hasTerminal, terminalApprover, terminalInput } from "../terminal.ts";
import { type AskFlags, hintAtResuming } from "./ask-once.ts";
import { Keyboard } from "./keyboard.ts";
import { pipedInput } from "./piped.ts";
import { conversationToResume } from "./saved.ts";
import { paintFor } from "./style.ts";
import { replay, View } from "./view.ts";

const HELP = table([
  ["/new", "start a new conversation"],
  ["/export [FILE]", "save this one as a Markdown incident report"],
  ["/verbose", "show or hide each call's output"],
  ["/exit", "leave; so does Ctrl-D"],
]);
/** A question may start with a path, so only these words are commands. */
const COMMAND = /^(?:\/(new|export|verbose|help|exit|quit)(?:\s+(.*))?|(exit|quit|help))$/i;

export async function chat(runtime: Runtime, flags: AskFlags): Promise<void> {
  const session = new Chat(runtime, await createAgent(runtime, flags), flags);
  await (hasTerminal(runtime.settings) ? session.atTerminal() : session.fromLines());
}

class Chat {
  readonly #runtime: Runtime;
  readonly #agent: Agent;
  readonly #flags: AskFlags;
  readonly #store: ConversationStore;
  #conversation: string | undefined;

  constructor(runtime: Runtime, agent: Agent, flags: AskFlags) {
    this.#runtime = runtime;
    this.#agent = agent;
    this.#flags = flags;
    this.#store = new ConversationStore(runtime.settings);
    this.#conversation = conversationToResume(runtime.settings, flags);
  }

  /** With no terminal, each line of the input is a question, and nobody can approve. */
  async fromLines(): Promise<void> {
    const signal = stopSignal();
    for await (const line of createInterface({ input: process.stdin, signal })) {
      if (!(await this.#take(line, { signal })) || signal.aborted || process.exitCode) break;
    }
  }

  async atTerminal(): Promise<void> {
    const { settings, mode } = this.#runtime;
    const paint = paintFor(process.stderr);
    const leaving = new AbortController();
    const earlier = this.#conversation && this.#store.load(this.#conversation);
    // Piped input is read first: the program that writes it may still want the terminal.
    let context = process.stdin.isTTY ? undefined : await digestContext(pipedInput(leaving.signal), this.#runtime);
    const input = terminalInput();
    const keyboard = new Keyboard(input);
    const ask = terminalApprover(settings, { input, dropTypeAhead: true });
    const approver: Approver = async (request, signal) => {
      keyboard.unmute();
      try {
        return (await ask?.(request, signal)) ?? { verdict: "unavailable" };
      } finally {
        if (!turn.signal.aborted) keyboard.mute();
      }
    };
    let turn = new AbortController();
    process.on("SIGINT", () => (turn.signal.aborted ? process.exit(EXIT.interrupted) : turn.abort()));
    for (const name of ["SIGTERM", "SIGHUP"]) process.once(name, () => leaving.abort());
    for (const name of ["end", "error"]) input.on(name, () => leaving.abort());

    process.stderr.write(
      `${paint("bold", "opsbelt")} ${paint("dim", `· ${cell(this.#agent.model)} · ${mode} mode · /help`)}\n\n`,
    );
    if (earlier) replay(earlier);
    if (context) warn("The piped input goes with your first question.\n");
    while (!leaving.signal.aborted) {
      const line = await keyboard.read(`${paint(["bold", "cyan"], "›")} `, leaving.signal);
      turn = new AbortController();
      if (line === undefined) break;
      keyboard.mute();
      const signal = AbortSignal.any([turn.signal, leaving.signal]);
      const goOn = await this.#take(line, { signal, approver, context });
      keyboard.unmute();
      if (!goOn) break;
      if (line.trim() && !COMMAND.test(line.trim())) context = undefined;
      if (line.trim()) warn("");
    }
    process.exitCode = EXIT.ok;
    if (this.#conversation) hintAtResuming(this.#conversation);
    input.destroy();
  }

  /** Answers a question or obeys a command. False when it is time to leave. */
  async #take(line: string, options: AskOptions): Promise<boolean> {
    const [isCommand, slashed, argument, bare] = COMMAND.exec(line.trim()) ?? [];
    const command = (slashed ?? bare)?.toLowerCase();
    if (command === "exit" || command === "quit") return false;
    try {
      if (isCommand) warn(await this.#obey(command, argument));
      else if (line.trim()) await this.#ask(line, options);
    } catch (error) {
      warn(messageOf(error));
      process.exitCode = exitStatusOfFault(error instanceof OpsbeltError ? error.fault : "internal");
    }
    return true;
  }

  async #ask(question: string, options: AskOptions): Promise<void> {
    const view = new View(this.#flags);
    const { conversation, fault } = await this.#agent.ask(question, {
      ...options,
      conversation: this.#conversation,
      approver: view.around(options.approver),
      onEvent: view.onEvent,
    });
    this.#conversation = conversation;
    if (fault) process.exitCode = exitStatusOfFault(fault);
  }

  async #obey(command: string | undefined, argument: string | undefined): Promise<string> {
    switch (command) {
      case "new":
        this.#conversation = undefined;
        return "The next question starts a new conversation.";
      case "verbose":
        this.#flags.verbose = !this.#flags.verbose;
        return `Each call's output is now ${this.#flags.verbose ? "shown" : "hidden"}.`;
      case "export": {
        if (!this.#conversation) return "There is nothing to export yet.";
        const file = resolvePath(argument ?? `${this.#conversation}.md`, this.#runtime.settings);
        // A file that the user names may be one that matters. Our own earlier export may be replaced.
        if (argument && existsSync(file)) throw new OpsbeltError("invalid", `${file} exists. Give another name.`);
        const flag = argument ? "wx" : "w";
        writeFileSync(file, await this.#store.exportMarkdown(this.#conversation), { flag, mode: PRIVATE_FILE });
        return `Wrote ${file}.`;
      }
      default:
        return HELP;
    }
  }
}
