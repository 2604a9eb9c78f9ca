import type { Approver } from "../runtime/approvals/request.ts";
import type { Runtime } from "../runtime/types.ts";
import { AGENT_CALLER } from "./context.ts";
import type { AgentAnswer, AgentEvent } from "./events.ts";
import { chooseModel } from "./model/choice.ts";

export interface AskOptions {
  /** The id of a conversation to go on with. Without it, a new one starts. */
  conversation?: string | undefined;
  /** A log or an alert to go with the question. It is redacted, and digested when it is long. */
  context?: string | AsyncIterable<string | Uint8Array> | undefined;
  /** Asks a person. Without one, a call that needs approval is not run. */
  approver?: Approver | undefined;
  /** Stops the model and the running calls. The answer then has status `interrupted`. */
  signal?: AbortSignal | undefined;
  onEvent?: ((event: AgentEvent) => void) | undefined;
}

export interface Agent {
  /** `provider:model`. */
  readonly model: string;
  /**
   * Rejects with `OpsbeltError` only before work starts: an empty question, an unknown or busy conversation.
   * After that it always gives an answer, whose `status` says how the work ended.
   */
  ask(question: string, options?: AskOptions): Promise<AgentAnswer>;
}

export interface AgentOptions {
  /** `provider:model`, in place of the configured one. */
  model?: string | undefined;
}

/**
 * The built-in agent, as the runtime's caller `agent`, within that runtime's mode and tools.
 * Rejects with `OpsbeltError` that says what to set when there is no model.
 */
export async function createAgent(runtime: Runtime, options: AgentOptions = {}): Promise<Agent> {
  const choice = chooseModel(runtime.settings, options.model);
  const { openAgent } = await import("./open.ts");
  return openAgent(runtime.as({ caller: AGENT_CALLER }), choice);
}
