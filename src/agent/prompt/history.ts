import type { LanguageModelV4Prompt } from "@ai-sdk/provider";
import type { Runtime } from "../../runtime/types.ts";
import type { Journal } from "../journal.ts";
import type { JournalRecord } from "../records.ts";
import type { CallEntry } from "../transcript.ts";
import { resultText, toMessages } from "./messages.ts";

/** Shrinking spoils the provider's cache, so it happens seldom and frees a lot. */
const FULL = 0.85;
const ROOMY = 0.5;
const WORTH_SHRINKING = 300;
const TOKENS_A_CHARACTER = { least: 0.25, first: 0.33, most: 1.5 };
const FRAMING_CHARACTERS = 100;

/** What the model is shown of a conversation, kept within its context. */
export class History {
  readonly #results = { calls: new Map<string, CallEntry>(), shrunk: new Map<string, string>() };
  readonly #journal: Journal;
  readonly #runtime: Runtime;
  readonly #system: string;
  readonly #model: string;
  readonly #fixedCharacters: number;
  readonly #sizes = new WeakMap<JournalRecord, number>();
  #limit: number;
  #density = TOKENS_A_CHARACTER.first;
  #indexed = 0;
  /** Records before this one no longer fit. */
  #start = 0;

  constructor(journal: Journal, runtime: Runtime, fixed: { system: string; tools: unknown; model: string }) {
    this.#journal = journal;
    this.#runtime = runtime;
    this.#system = fixed.system;
    this.#model = fixed.model;
    this.#fixedCharacters = fixed.system.length + JSON.stringify(fixed.tools).length;
    this.#limit = runtime.settings.agent.context_tokens;
  }

  prompt(): LanguageModelV4Prompt {
    if (this.tokens() > this.#limit * FULL) this.#makeRoom();
    return toMessages(this.#system, this.#shown(), this.#results, this.#model);
  }

  /** The prompt's size, as far as it can be told without the model's tokenizer. */
  tokens(): number {
    return this.#characters() * this.#density;
  }

  /** Learns from the provider's count for the prompt that was just sent. */
  calibrate(inputTokens: number): void {
    const { least, most } = TOKENS_A_CHARACTER;
    if (inputTokens > 0) this.#density = Math.min(most, Math.max(least, inputTokens / this.#characters()));
  }

  /** The model's context is smaller than was thought. False when nothing more can go. */
  squeeze(): boolean {
    const before = this.tokens();
    this.#limit = before * 0.7;
    this.#makeRoom();
    return this.tokens() < before;
  }

  #makeRoom(): void {
    const before = this.tokens();
    const replies = this.#shown().filter((record) => record.type === "reply");
    const ids = replies.map(({ parts }) => parts.flatMap((part) => (part.type === "call" ? part.id : [])));
    this.#shrink(ids.slice(0, -1).flat(), ROOMY);
    this.#forgetOldQuestions();
    // The latest results are not yet read. They go only if they cannot fit, and the first stays, so that work goes on.
    this.#shrink(ids.at(-1)?.slice(1).reverse() ?? [], FULL);
    if (this.tokens() === before) return;
    // Signed reasoning is bound to the prompt before it, and is refused once that changes.
    for (const reply of replies)
      reply.parts = reply.parts.filter((part) => part.type !== "reasoning" || !part.provider);
  }

  #shrink(ids: string[], share: number): void {
    const { output, caller } = this.#runtime;
    const outputs: Record<string, string> = {};
    let excess = (this.tokens() - this.#limit * share) / this.#density;
    for (const id of ids) {
      if (excess <= 0) break;
      const result = this.#results.calls.get(id)?.result;
      // A refusal can carry a person's note, which must not be forgotten.
      if (!result || result.status === "denied" || resultText(id, this.#results).length < WORTH_SHRINKING) continue;
      outputs[id] = result.output_id ?? output.store.save(caller, result.text) ?? "";
      excess -= result.text.length - FRAMING_CHARACTERS;
    }
    if (Object.keys(outputs).length > 0) this.#journal.add({ type: "shrunk", outputs });
  }

  #forgetOldQuestions(): void {
    if (this.tokens() <= this.#limit * FULL) return;
    for (const [index, { type }] of this.#journal.records.entries()) {
      if (type === "user" && index > this.#start && this.tokens() > this.#limit * ROOMY) this.#start = index;
    }
  }

  #characters(): number {
    let total = this.#fixedCharacters;
    for (const record of this.#shown()) {
      if (record.type !== "user" && record.type !== "notice" && record.type !== "reply") continue;
      if (!this.#sizes.has(record)) this.#sizes.set(record, JSON.stringify(record, withoutSignatures).length);
      total += this.#sizes.get(record) ?? 0;
      for (const part of record.type === "reply" ? record.parts : []) {
        if (part.type === "call") total += resultText(part.id, this.#results).length;
      }
    }
    return total;
  }

  #shown(): JournalRecord[] {
    const { records } = this.#journal;
    for (const record of records.slice(this.#indexed)) {
      if (record.type === "call") this.#results.calls.set(record.id, record);
      if (record.type !== "shrunk") continue;
      for (const [id, outputId] of Object.entries(record.outputs)) this.#results.shrunk.set(id, outputId);
    }
    this.#indexed = records.length;
    return records.slice(this.#start);
  }
}

function withoutSignatures(key: string, value: unknown): unknown {
  return key === "provider" ? undefined : value;
}
