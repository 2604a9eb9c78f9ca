import type { AgentAnswer, AgentEvent } from "../../agent/events.ts";
import { newId } from "../../core/id.ts";
import type { ApprovalRequest } from "../../runtime/approvals/request.ts";
import type { ConversationUpdate, Figure, ShownCall, ShownEntry } from "../api/types.ts";

/** A conversation while the agent works on a question: what was saved before, and what has happened since. */
export class Turn {
  readonly stop = new AbortController();
  readonly #id = newId("turn");
  readonly #entries: ShownEntry[];
  /** The revision at which each entry last changed. */
  readonly #changed: number[];
  #revision = 0;
  /** Where the reply that is streaming stands. */
  #reply: number | undefined;
  #retry: string | undefined;
  #answer: AgentAnswer | undefined;

  constructor(entries: ShownEntry[]) {
    this.#entries = entries;
    this.#changed = entries.map(() => 0);
  }

  get running(): boolean {
    return !this.#answer;
  }

  apply(event: AgentEvent, figure: Figure | undefined): void {
    switch (event.type) {
      case "round":
        this.#reply = undefined;
        break;
      case "text":
        this.#write((text) => text + event.text);
        break;
      case "retry":
        this.#write(() => "");
        this.#retry = event.reason;
        break;
      case "done": {
        const { status, reason, rounds, usage } = event.answer;
        this.#answer = event.answer;
        this.#put(this.#entries.length, { type: "end", time: new Date().toISOString(), status, reason, rounds, usage });
        break;
      }
      case "call_progress":
        this.#updateCall((call) => call.id === event.id, { progress: event.message });
        break;
      case "call_started":
      case "call_graded":
      case "call_finished":
        if (!this.#updateCall((call) => call.id === event.call.id, { ...event.call, figure })) {
          this.#put(this.#entries.length, event.call);
        }
    }
  }

  /** Ties a request to the card of the call that made it. */
  asks({ id, tool, action, target }: ApprovalRequest): void {
    const same = JSON.stringify([tool, action, target]);
    const madeIt = (call: ShownCall): boolean =>
      !call.result && !call.asks && JSON.stringify([call.tool, call.action, call.target]) === same;
    this.#updateCall(madeIt, { asks: id });
  }

  since(seen: string): ConversationUpdate {
    const [turn, revision] = seen.split(":");
    const first = turn === this.#id ? this.#changed.findIndex((changed) => changed > Number(revision)) : 0;
    const from = first < 0 ? this.#entries.length : first;
    const cursor = `${this.#id}:${this.#revision}`;
    const state = { running: this.running, retry: this.#retry, unsaved: this.#answer?.unsaved };
    return { cursor, ...state, from, entries: this.#entries.slice(from) };
  }

  #write(change: (text: string) => string): void {
    this.#reply ??= this.#entries.length;
    const before = this.#entries[this.#reply];
    const text = change(before?.type === "assistant" ? before.text : "");
    this.#put(this.#reply, { type: "assistant", time: before?.time ?? new Date().toISOString(), text });
  }

  #updateCall(matches: (call: ShownCall) => boolean, change: Partial<ShownCall>): boolean {
    const index = this.#entries.findLastIndex((entry) => entry.type === "call" && matches(entry));
    const call = this.#entries[index];
    if (call?.type === "call") this.#put(index, { ...call, ...change });
    return index >= 0;
  }

  #put(index: number, entry: ShownEntry): void {
    this.#entries[index] = entry;
    this.#changed[index] = ++this.#revision;
    this.#retry = undefined;
  }
}
