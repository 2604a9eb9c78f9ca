import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { clip, counted } from "../../core/text.ts";
import type { ToolInfo } from "../../runtime/types.ts";
import type { AgentAnswer } from "../events.ts";
import type { Model } from "../model/model.ts";
import { type ModelReply, withoutCalls } from "../model/reply.ts";
import { History } from "../prompt/history.ts";
import { type FinishedCall, textOf } from "../records.ts";
import type { EndEntry, Usage } from "../transcript.ts";
import { type CallSetting, runCalls } from "./calls.ts";
import { Progress } from "./progress.ts";

export interface LoopSetting extends CallSetting {
  model: Model;
  system: string;
  tools: ToolInfo[];
}

type Ending = Pick<EndEntry, "status" | "reason" | "fault">;

const CIRCLING =
  "You are repeating calls and getting the same results. Try a different approach, or give your conclusion now.";
const SUM_UP =
  "No more calls can be made. Sum up now: what you found and the evidence, what is not confirmed, what was changed, and the next steps. Say that the investigation is incomplete.";
const CUT = {
  length: "The reply reached the model's limit of length.",
  "content-filter": "The provider's content filter stopped the reply.",
};

/** The work on one question: ask the model, make its calls, and again, until it answers or a limit is reached. */
export class Loop {
  readonly #setting: LoopSetting;
  readonly #history: History;
  readonly #calls: FinishedCall[] = [];
  #usage: Usage = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
  #spent = 0;
  #rounds = 0;
  #text = "";

  constructor(setting: LoopSetting) {
    const { journal, runtime, system, tools, model } = setting;
    this.#setting = setting;
    this.#history = new History(journal, runtime, { system, tools, model: model.name });
  }

  /** Never rejects: calls may have changed things, and the answer must say which. */
  async run(): Promise<AgentAnswer> {
    const { journal } = this.#setting;
    const ending = await this.#investigate().catch((error) => this.#explain(error));
    const facts = { ...ending, rounds: this.#rounds, usage: this.#usage };
    journal.add({ type: "end", time: new Date().toISOString(), ...facts });
    const unsaved = journal.unsaved ? { unsaved: journal.unsaved } : {};
    return { conversation: journal.id, ...facts, text: this.#text, calls: this.#calls, ...unsaved };
  }

  async #investigate(): Promise<Ending> {
    const { max_rounds: maxRounds, max_tokens: maxTokens } = this.#setting.runtime.settings.agent;
    const progress = new Progress();
    for (;;) {
      const { parts, cut } = await this.#askModel({ mayCall: true });
      const requests = parts.filter((part) => part.type === "call");
      if (requests.length === 0) {
        this.#text = textOf(parts).trim();
        return cut ? { status: "incomplete", reason: CUT[cut] } : { status: "complete" };
      }

      const calls = await runCalls(requests, this.#setting);
      this.#calls.push(...calls);
      this.#setting.signal.throwIfAborted();

      const state = progress.after(calls);
      if (state === "stuck") return this.#sumUp("The same calls kept giving the same results.");
      if (this.#rounds >= maxRounds) return this.#sumUp(`The limit of ${counted(maxRounds, "round")} was reached.`);
      if (this.#spent >= maxTokens) return this.#sumUp(`The budget of ${counted(maxTokens, "token")} was spent.`);
      if (state === "circling") this.#tell(CIRCLING);
    }
  }

  async #sumUp(reason: string): Promise<Ending> {
    this.#tell(`${reason} ${SUM_UP}`);
    let failure = "";
    try {
      this.#text = textOf((await this.#askModel({ mayCall: false })).parts).trim();
    } catch (error) {
      // Some servers refuse a history of calls with no tools on offer. What was done must still be told.
      this.#setting.signal.throwIfAborted();
      failure = ` ${this.#explain(error).reason}`;
    }
    if (!this.#text) {
      const made = this.#calls.map(({ tool, action, result }) => `- ${tool} (${result.status}): ${clip(action, 200)}`);
      this.#text = ["The model gave no summary. These calls were made:", "", ...made].join("\n");
      this.#setting.emit({ type: "text", text: `\n\n${this.#text}` });
    }
    return { status: "incomplete", reason: reason + failure };
  }

  async #askModel({ mayCall }: { mayCall: boolean }): Promise<ModelReply> {
    const { model, tools, journal, signal, emit } = this.#setting;
    const history = this.#history;
    signal.throwIfAborted();
    emit({ type: "round", round: this.#rounds + 1 });
    const request = { prompt: () => history.prompt(), squeeze: () => history.squeeze(), tools, mayCall, signal, emit };
    const reply = await model.reply(request);
    this.#rounds++;
    this.#count(reply.usage);
    const parts = mayCall ? reply.parts : withoutCalls(reply.parts);
    journal.add({ type: "reply", time: new Date().toISOString(), model: model.name, parts });
    return { ...reply, parts };
  }

  #count({ input_tokens: input, cached_tokens: cached, output_tokens: output }: Usage): void {
    this.#history.calibrate(input);
    // A server that reports no use is still held to the budget.
    this.#spent += (input || this.#history.tokens()) - cached + output;
    this.#usage = {
      input_tokens: this.#usage.input_tokens + input,
      cached_tokens: this.#usage.cached_tokens + cached,
      output_tokens: this.#usage.output_tokens + output,
    };
    this.#setting.emit({ type: "usage", usage: this.#usage });
  }

  #tell(text: string): void {
    this.#setting.journal.add({ type: "notice", time: new Date().toISOString(), text });
  }

  #explain(error: unknown): Ending {
    const { signal, runtime } = this.#setting;
    if (signal.aborted)
      return { status: "interrupted", reason: "Stopped before there was an answer.", fault: "cancelled" };
    const fault = error instanceof OpsbeltError ? error.fault : "internal";
    return { status: "failed", reason: runtime.output.redactor.text(messageOf(error)), fault };
  }
}
