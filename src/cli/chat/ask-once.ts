import { type AgentOptions, createAgent } from "../../agent/agent.ts";
import type { Runtime } from "../../runtime/types.ts";
import { stopSignal } from "../context.ts";
import { exitStatusOfFault } from "../exit-status.ts";
import { printJson } from "../print.ts";
import { terminalApprover } from "../terminal.ts";
import { pipedInput } from "./piped.ts";
import { conversationToResume, type ResumeFlags } from "./saved.ts";
import { paintFor } from "./style.ts";
import { View, type ViewFlags } from "./view.ts";

export type AskFlags = AgentOptions & ResumeFlags & ViewFlags;

export async function askOnce(runtime: Runtime, question: string, flags: AskFlags): Promise<void> {
  const agent = await createAgent(runtime, flags);
  const signal = stopSignal();
  const view = new View(flags);
  const answer = await agent.ask(question, {
    conversation: conversationToResume(runtime.settings, flags),
    context: pipedInput(signal),
    approver: view.around(terminalApprover(runtime.settings, { dropTypeAhead: true })),
    signal,
    onEvent: view.onEvent,
  });
  if (flags.json) printJson(answer);
  if (!answer.unsaved) hintAtResuming(answer.conversation);
  if (answer.fault) process.exitCode = exitStatusOfFault(answer.fault);
}

export function hintAtResuming(conversation: string): void {
  process.stderr.write(`${paintFor(process.stderr)("dim", `To go on: opsbelt chat --resume ${conversation}`)}\n`);
}
