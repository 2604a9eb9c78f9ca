import type { LanguageModelV4StreamPart, LanguageModelV4ToolCall } from "@ai-sdk/provider";
import { newId } from "../../core/id.ts";
import { parseJson } from "../json.ts";
import type { ProviderData, ReplyPart, RequestedCall } from "../records.ts";
import type { Usage } from "../transcript.ts";
import { withoutThoughts } from "./thoughts.ts";

export interface ModelReply {
  parts: ReplyPart[];
  usage: Usage;
  /** Why the provider ended it early, if it did. */
  cut?: "length" | "content-filter";
}

type Prose = Exclude<ReplyPart, RequestedCall>;
const MAX_CHARACTERS = 2_000_000;
const MAX_DEPTH = 64;
/** Named one by one, so that an ending which a later SDK adds runs no call. */
const ENDS = ["stop", "tool-calls", "length", "content-filter"];
/** Reasons that the SDKs pass on as an ordinary end: vLLM's when it drops a request, and DeepSeek's. */
const BROKEN_OFF = ["abort", "error", "insufficient_system_resource"];

/** Reads one streamed reply to its end. A reply that is not whole throws, so none of its calls can run. */
export async function readReply(
  stream: AsyncIterable<LanguageModelV4StreamPart>,
  listeners: { onText(text: string): void; onActivity(): void },
): Promise<ModelReply> {
  const parts: ReplyPart[] = [];
  const open = new Map<string, Prose>();
  let finish: Extract<LanguageModelV4StreamPart, { type: "finish" }> | undefined;
  let characters = 0;
  const spoken = withoutThoughts();

  for await (const event of stream) {
    listeners.onActivity();
    if ("delta" in event) characters += event.delta.length;
    if (characters > MAX_CHARACTERS) throw new Error("The reply did not end");
    switch (event.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = event.type.startsWith("text") ? "text" : "reasoning";
        let part = event.type.endsWith("start") ? undefined : open.get(type + event.id);
        if (!part) {
          part = { type, text: "" };
          open.set(type + event.id, part);
          parts.push(part);
        }
        if (event.type === "reasoning-delta") part.text += event.delta;
        if (event.providerMetadata) part.provider = event.providerMetadata as ProviderData;
        const text = event.type === "text-delta" ? spoken(event.delta) : "";
        part.text += text;
        if (text) listeners.onText(text);
        break;
      }
      case "tool-call":
        parts.push(requestedCall(event));
        break;
      case "error":
        throw event.error;
      case "finish":
        finish = event;
    }
  }

  if (!finish || finish.finishReason.unified === "interrupted") throw new Error("The reply stopped before its end");
  const { unified, raw } = finish.finishReason;
  const isWhole = unified === "other" ? raw && !BROKEN_OFF.includes(raw) : ENDS.includes(unified);
  if (!isWhole) throw new Error(`The reply ended with ${raw ?? "an error"}`);
  const { inputTokens, outputTokens } = finish.usage;
  const usage = {
    input_tokens: inputTokens.total ?? 0,
    cached_tokens: inputTokens.cacheRead ?? 0,
    output_tokens: outputTokens.total ?? 0,
  };
  // A command that was cut short can mean something else, so a cut reply's calls are dropped.
  if (unified === "length" || unified === "content-filter") return { parts: withoutCalls(parts), usage, cut: unified };
  if (!parts.some((part) => part.type === "call" || (part.type === "text" && part.text.trim()))) {
    throw new Error("The reply was empty");
  }
  return { parts, usage };
}

export function withoutCalls(parts: ReplyPart[]): ReplyPart[] {
  return parts.filter(({ type }) => type !== "call");
}

function requestedCall({ toolCallId, toolName, input, providerMetadata }: LanguageModelV4ToolCall): RequestedCall {
  const call = { type: "call", id: newId("step"), provider_id: toolCallId, tool: toolName } as const;
  const provider = providerMetadata ? { provider: providerMetadata as ProviderData } : {};
  const args = parseJson(input.trim() || "{}");
  // Arguments go back in every later request, and there is no writing out those that nest without end.
  return { ...call, args: args === undefined || nestsDeeper(args, MAX_DEPTH) ? input : args, ...provider };
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeper(inner, levels - 1));
}
