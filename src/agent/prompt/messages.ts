import type { LanguageModelV4Message, LanguageModelV4Prompt, SharedV4ProviderOptions } from "@ai-sdk/provider";
import { isErrorResult } from "../../core/result.ts";
import type { JournalRecord, ReplyRecord, RequestedCall } from "../records.ts";
import type { CallEntry, UserEntry } from "../transcript.ts";

type AssistantPart = Extract<LanguageModelV4Message, { role: "assistant" }>["content"][number];
type ToolPart = Extract<LanguageModelV4Message, { role: "tool" }>["content"][number];

/** Anthropic caches up to a mark. The others cache a prefix that stays the same. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };
const LEFT_OFF = "(This work was stopped before its end. I take it up again only if I am asked to.)";
const TAKEN_IN = "(I have read these results.)";
const NEVER_STARTED = "Not run: the work was stopped before this call started.";
const OUTCOME_UNKNOWN =
  "opsbelt ended while this call was under way. It may have run, in whole or in part: check before you repeat it.";

export interface Results {
  /** Each call as it last stood, by its id. */
  calls: ReadonlyMap<string, CallEntry>;
  /** The output ids that stand in for old results. */
  shrunk: ReadonlyMap<string, string>;
}

/** The messages for a model. Every call gets a result, however its conversation ended: providers insist on it. */
export function toMessages(
  system: string,
  records: JournalRecord[],
  results: Results,
  model: string,
): LanguageModelV4Prompt {
  const messages: LanguageModelV4Prompt = [{ role: "system", content: system, providerOptions: CACHE_MARK }];
  const usedIds = new Set<string>();

  function say(role: "user" | "assistant", text: string): void {
    messages.push({ role, content: [{ type: "text", text }] });
  }

  function addQuestion(question: UserEntry): void {
    // Else the model would take up a request that the person stopped. Some servers also refuse the order of roles.
    const { role } = messages.at(-1) ?? {};
    if (role === "user" || role === "tool") say("assistant", LEFT_OFF);
    say("user", questionText(question));
  }

  function addNotice(text: string): void {
    // Mistral's models, wherever they are served, refuse a user's message straight after a result.
    if (messages.at(-1)?.role === "tool") say("assistant", TAKEN_IN);
    say("user", `[opsbelt] ${text}`);
  }

  function addReply({ parts, model: author }: ReplyRecord): void {
    const said: AssistantPart[] = [];
    const answers: ToolPart[] = [];
    for (const part of parts) {
      const providerOptions = part.provider as SharedV4ProviderOptions | undefined;
      if (part.type === "call") {
        const toolCallId =
          author === model && part.provider_id && !usedIds.has(part.provider_id) ? part.provider_id : part.id;
        usedIds.add(toolCallId);
        const call = { toolCallId, toolName: part.tool.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed" };
        said.push({ type: "tool-call", ...call, input: isObject(part.args) ? part.args : {}, providerOptions });
        answers.push({ type: "tool-result", ...call, output: outputOf(part, results) });
      } else if (part.type === "text" ? part.text.trim() : author === model) {
        said.push({ type: part.type, text: part.text, providerOptions });
      }
    }
    if (said.some(({ type }) => type !== "reasoning")) messages.push({ role: "assistant", content: said });
    if (answers.length > 0) messages.push({ role: "tool", content: answers });
  }

  for (const record of records) {
    if (record.type === "user") addQuestion(record);
    else if (record.type === "notice") addNotice(record.text);
    else if (record.type === "reply") addReply(record);
  }
  const last = messages.at(-1);
  if (last) last.providerOptions = CACHE_MARK;
  return messages;
}

/** What a model reads of a call's result. */
export function resultText(id: string, { calls, shrunk }: Results): string {
  const call = calls.get(id);
  if (!call?.result) return call ? OUTCOME_UNKNOWN : NEVER_STARTED;
  const outputId = shrunk.get(id);
  if (outputId === undefined) return call.result.text;
  const { status, exit_code: exitCode } = call.result;
  const where = outputId ? `read_output has it.\n[output_id=${outputId}]` : "It could not be stored.";
  return `Result (${status}) left out to save room. ${where}${exitCode === undefined ? "" : `\n[exit_code=${exitCode}]`}`;
}

function outputOf({ id }: RequestedCall, results: Results): { type: "text" | "error-text"; value: string } {
  const result = results.calls.get(id)?.result;
  return { type: !result || isErrorResult(result) ? "error-text" : "text", value: resultText(id, results) };
}

/** The time goes here, where it does not spoil the system prompt's cache. */
function questionText({ text, context, time }: UserEntry): string {
  const quoted = context?.replace(/<(?=\s*\/?\s*attached)/gi, "&lt;");
  const attached = quoted ? `\n\n<attached>\n${quoted}\n</attached>` : "";
  return `${text}${attached}\n\n(Asked at ${time.slice(0, 19)}Z.)`;
}

function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
