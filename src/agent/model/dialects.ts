import { createParser, type EventSourceParser } from "eventsource-parser";
import { z } from "zod";
import { parseJson } from "../json.ts";

const DONE = "[DONE]";
const MAX_EVENT_CHARACTERS = 16_000_000;

const toolCall = z.looseObject({ function: z.looseObject({ arguments: z.unknown().optional() }).nullish() });
const delta = z.looseObject({ tool_calls: z.array(toolCall).nullish() });
const choice = z.looseObject({ delta: delta.nullish(), message: delta.nullish(), finish_reason: z.string().nullish() });
const chunk = z.looseObject({ choices: z.array(choice).nullish(), error: z.unknown().optional() });
type ToolCall = z.infer<typeof toolCall>;

/** Servers that call themselves OpenAI-compatible differ in ways that the SDK refuses. This evens their replies out. */
export function evenedOut(send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await send(input, init);
    const type = response.headers.get("content-type") ?? "";
    if (!response.ok || !response.body || type.startsWith("text/html")) return response;
    const headers = { "content-type": "text/event-stream" };
    const reply = new Reply();
    if (type.startsWith("application/json")) {
      // Some servers and gateways ignore `stream`, and send the reply whole.
      const whole = await response.text();
      const { choices, error } = chunk.safeParse(parseJson(whole)).data ?? {};
      if (!choices && !error) return new Response(whole, response);
      return new Response(reply.event(whole) + reply.event(DONE), { headers });
    }
    const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(eventsOf(reply));
    return new Response(events.pipeThrough(new TextEncoderStream()), { headers });
  };
}

function eventsOf(reply: Reply): TransformStream<string, string> {
  let parser: EventSourceParser;
  return new TransformStream({
    start(output) {
      parser = createParser({
        maxBufferSize: MAX_EVENT_CHARACTERS,
        onEvent: ({ data }) => output.enqueue(reply.event(data.trim())),
        // llama.cpp has put errors in a field of their own.
        onError: ({ field, value }) => field === "error" && output.enqueue(reply.event(`{"error":${value}}`)),
      });
    },
    transform: (text) => parser.feed(text),
  });
}

class Reply {
  readonly #calls = new Set<string>();
  #finished = false;

  event(data: string): string {
    const evened = data === DONE ? this.#ending() : this.#evened(data);
    return evened ? `data: ${JSON.stringify(evened)}\n\n` : "";
  }

  /** A server that says that it is done has ended its reply, also when it gave no reason. */
  #ending(): object | undefined {
    return this.#finished ? undefined : { choices: [{ finish_reason: "stop" }] };
  }

  #evened(data: string): object | undefined {
    if (!data) return undefined;
    const parsed = chunk.safeParse(parseJson(data)).data;
    if (!parsed) return { error: { message: `Part of the reply cannot be read: ${data}` } };
    const { error, choices, ...others } = parsed;
    if (error) return { error: typeof error === "string" ? { message: error } : error };
    const evened = (choices ?? []).map(({ message, delta: said = message, finish_reason: reason }) => {
      this.#finished ||= Boolean(reason);
      const calls = said?.tool_calls?.filter((call) => !this.#isResent(call)).map(withTextArguments);
      return { delta: { ...said, tool_calls: calls }, finish_reason: reason || null };
    });
    return { ...others, choices: evened };
  }

  /** A whole call that comes again under its own id is the same call, and must not run twice. */
  #isResent(call: ToolCall): boolean {
    const isWhole = call.function?.name && parseJson(withTextArguments(call).function.arguments);
    if (!call.id || !isWhole) return false;
    const key = JSON.stringify([call.id, call.function]);
    const seen = this.#calls.has(key);
    this.#calls.add(key);
    return seen;
  }
}

function withTextArguments(call: ToolCall): { function: { arguments: string } } {
  const given = call.function?.arguments ?? "";
  const text = typeof given === "string" ? given : JSON.stringify(given);
  return { ...call, function: { ...call.function, arguments: text } };
}
