import { setMaxListeners } from "node:events";
import { OpsbeltError } from "../core/errors.ts";
import { newId } from "../core/id.ts";
import { counted } from "../core/text.ts";
import type { Runtime } from "../runtime/types.ts";
import type { Agent, AskOptions } from "./agent.ts";
import { digestContext } from "./context.ts";
import { ConversationStore, ID_PREFIX } from "./conversations.ts";
import type { AgentAnswer, AgentEvent } from "./events.ts";
import { Journal } from "./journal.ts";
import { lockConversation } from "./lock.ts";
import { Loop } from "./loop/loop.ts";
import type { ModelChoice } from "./model/choice.ts";
import { openModel } from "./model/model.ts";
import { systemPrompt } from "./prompt/system.ts";

const MAX_QUESTION = 100_000;

/** The agent itself. Importing this file is what loads model code. */
export async function openAgent(runtime: Runtime, choice: ModelChoice): Promise<Agent> {
  const { redactor } = runtime.output;
  const system = systemPrompt(runtime);
  const tools = runtime.tools();
  const model = await openModel(choice, runtime);
  const store = new ConversationStore(runtime.settings);
  /** Conversations that the disk would not take. They can go on for as long as this process does. */
  const unsaved = new Map<string, Journal>();

  async function ask(question: string, options: AskOptions = {}): Promise<AgentAnswer> {
    const text = redactor.text(checked(question)).toWellFormed();
    const signal = AbortSignal.any(options.signal ? [options.signal] : []);
    setMaxListeners(0, signal);
    const emit = (event: AgentEvent): void => {
      try {
        options.onEvent?.(event);
      } catch (error) {
        // A listener's fault must not abandon a running change.
        process.emitWarning(error as Error);
      }
    };
    const { conversation, approver } = options;
    const id = conversation ?? newId(ID_PREFIX);
    if (conversation !== undefined && !unsaved.has(id)) store.summary(id);
    const file = store.fileOf(id);
    const unlock = lockConversation(file);

    let answer: AgentAnswer;
    try {
      const context = await digestContext(options.context, runtime);
      const journal = unsaved.get(id) ?? new Journal(id, file, conversation ? store.records(id) : [], redactor);
      if (!conversation) journal.start(text, model.name);
      journal.add({ type: "user", time: new Date().toISOString(), text, ...(context ? { context } : {}) });
      emit({ type: "conversation", id });
      answer = await new Loop({ runtime, model, system, tools, journal, approver, signal, emit }).run();
      if (journal.unsaved) unsaved.set(id, journal);
      else unsaved.delete(id);
    } finally {
      unlock();
    }
    emit({ type: "done", answer });
    return answer;
  }

  return { model: model.name, ask };
}

function checked(question: unknown): string {
  const text = typeof question === "string" ? question.trim() : "";
  if (!text) throw new OpsbeltError("invalid", 'The question is empty. Try: "why is the disk full?"');
  if (text.length <= MAX_QUESTION) return text;
  const limit = counted(MAX_QUESTION, "character");
  throw new OpsbeltError("invalid", `The question is over ${limit}. Pipe long text in, or pass it as context.`);
}
