import { onTestFinished } from "vitest";
import { ConversationStore, createAgent } from "../../src/index.ts";
import { call, startMockModel } from "../support/mock-model.ts";
import { sandbox } from "../support/sandbox.ts";

export const shell = (command, text) => call("shell", { command }, text);
export const shells = (...commands) => ({ calls: commands.map((command) => ({ tool: "shell", args: { command } })) });

/** Every change asks, however slight, so that tests need only harmless ones. */
export const ASK_FOR_CHANGES = { rules: [{ action: "ask", min_risk: "low" }] };
export const ALLOW_CHANGES = { rules: [{ action: "allow", tools: ["shell"] }] };

/** A sandbox whose model is a script. */
export async function scripted(script, { agent = {}, config = {}, env = {} } = {}) {
  const model = await startMockModel(script);
  onTestFinished(model.stop);
  const box = sandbox({ config: { toolsets: ["shell"], ...config, agent: { ...model.config, ...agent } }, env });
  return { ...box, model, store: new ConversationStore(box) };
}

/** The same, with the agent open. `events` holds all that `ask` reported. */
export async function agentWith(script, { customTools = [], ...options } = {}) {
  const box = await scripted(script, options);
  const runtime = await box.runtime({ customTools });
  const agent = await createAgent(runtime);
  const events = [];
  const ask = (question = "why?", more = {}) =>
    agent.ask(question, { onEvent: (event) => events.push(event), ...more });
  return { ...box, runtime, agent, events, ask };
}
