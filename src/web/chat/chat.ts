import { statSync } from "node:fs";
import type { Agent } from "../../agent/agent.ts";
import { ConversationStore, ID_PREFIX } from "../../agent/conversations.ts";
import type { AgentEvent } from "../../agent/events.ts";
import { isId } from "../../core/id.ts";
import type { Approver } from "../../runtime/approvals/request.ts";
import type { Runtime } from "../../runtime/types.ts";
import type { ConversationUpdate, ShownEntry } from "../api/types.ts";
import { Refusal } from "../http.ts";
import { FigureStore } from "./figure-store.ts";
import type { Questions } from "./questions.ts";
import { Turn } from "./turn.ts";

const MAX_TURNS = 20;

/** The console's conversations. A turn belongs to the server, so it goes on whatever happens to the page. */
export class Chat {
  readonly store: ConversationStore;
  readonly #figures: FigureStore;
  readonly #runtime: Runtime;
  readonly #questions: Questions;
  /** Those at work, and those that a full disk would not take. */
  readonly #turns = new Map<string, Turn>();
  #agent: Agent | undefined;

  constructor(runtime: Runtime, questions: Questions, stopping: AbortSignal) {
    this.store = new ConversationStore(runtime.settings);
    this.#figures = new FigureStore(runtime.settings.stateDir, this.store);
    this.#runtime = runtime;
    this.#questions = questions;
    stopping.addEventListener("abort", () => {
      for (const id of this.running()) this.stop(id);
    });
  }

  running(): string[] {
    return [...this.#turns].flatMap(([id, turn]) => (turn.running ? id : []));
  }

  /** Gives the conversation's id as soon as the work has begun. */
  async ask(question: string, conversation: string | undefined): Promise<string> {
    this.#agent ??= await (await import("../../agent/agent.ts")).createAgent(this.#runtime);
    const agent = this.#agent;
    if (conversation) this.#refuseIfRunning(conversation);
    if (this.running().length >= MAX_TURNS) {
      throw new Refusal(429, `The agent is already working on ${MAX_TURNS} questions. Stop one, or wait.`);
    }
    const text = this.#runtime.output.redactor.text(question);
    const earlier = (conversation && this.news(conversation, "")?.entries) || [];
    const turn = new Turn([...earlier, { type: "user", time: new Date().toISOString(), text }]);
    const approver: Approver = (request, signal) => {
      turn.asks(request);
      return this.#questions.approver(request, signal);
    };

    return new Promise((resolve, reject) => {
      let id = "";
      const onEvent = (event: AgentEvent): void => {
        if (event.type === "conversation") {
          id = event.id;
          this.#turns.set(id, turn);
          resolve(id);
        }
        const finished = event.type === "call_finished";
        turn.apply(event, finished ? this.#figures.save(id, event.call.id, event.data) : undefined);
      };
      agent
        .ask(question, { conversation, approver, signal: turn.stop.signal, onEvent })
        .then(({ unsaved }) => unsaved || this.#turns.delete(id))
        .catch((error) => {
          this.#turns.delete(id);
          reject(error);
        });
    });
  }

  /** What a page that has seen a cursor lacks. A conversation in another process is followed through its file. */
  news(id: string, seen: string): ConversationUpdate | undefined {
    const turn = this.#turns.get(id);
    if (turn) return turn.since(seen);
    const file = isId(ID_PREFIX, id) ? statSync(this.store.fileOf(id), { throwIfNoEntry: false }) : undefined;
    if (!file) throw new Refusal(404, "This conversation does not exist, or was deleted.");
    const cursor = `saved:${file.size}`;
    return cursor === seen ? undefined : { cursor, running: false, from: 0, entries: this.#saved(id) };
  }

  stop(id: string): void {
    this.#turns.get(id)?.stop.abort();
  }

  remove(id: string): void {
    this.#refuseIfRunning(id);
    this.store.remove(id);
    this.#turns.delete(id);
    this.#figures.sweep();
  }

  #refuseIfRunning(id: string): void {
    if (this.#turns.get(id)?.running)
      throw new Refusal(409, "The agent is still working in this conversation. Stop it, or wait.");
  }

  #saved(id: string): ShownEntry[] {
    const { entries } = this.store.load(id);
    const figures = this.#figures.load(id);
    return entries.map((entry) => (entry.type === "call" ? { ...entry, figure: figures.get(entry.id) } : entry));
  }
}
