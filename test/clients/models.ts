import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";

/** From the last tool result that the client showed, to the next call of an opsbelt tool or the final answer. */
export type Script = (lastResult: string | undefined) => Promise<[tool: string, args: object] | string>;

export interface Model {
  url: string;
  stop(): Promise<void>;
}

const NO_TOOLS = "No opsbelt tools were offered.";

/** Speaks Anthropic's and Gemini's protocols. */
export async function startAimock(script: Script): Promise<Model> {
  const mock = new LLMock({ host: "127.0.0.1", port: 0 });
  mock.on({ predicate: () => true }, async ({ tools = [], messages }) => {
    const nameOf = (tool: string): string | undefined =>
      tools.map((entry) => entry.function.name).find((name) => new RegExp(`opsbelt_+${tool}$`).test(name));
    // Clients also ask for titles and summaries, with no tools.
    if (!nameOf("shell")) return { content: NO_TOOLS };
    const step = await script(messages.findLast(({ role }) => role === "tool")?.content?.toString());
    if (typeof step === "string") return { content: step };
    return {
      toolCalls: [{ name: nameOf(step[0]) ?? step[0], arguments: JSON.stringify(step[1]) }],
      finishReason: "stop",
    };
  });
  return { url: await mock.start(), stop: () => mock.stop() };
}

interface ResponsesRequest {
  tools: { type: string; name?: string }[];
  input: { type: string; output?: unknown }[];
}

/** Speaks OpenAI's Responses protocol, where Codex offers a server's tools as a namespace. aimock drops those. */
export async function startResponsesModel(script: Script): Promise<Model> {
  const server = createServer(async (request, response) => {
    if (request.url !== "/v1/responses") return void response.writeHead(404).end();
    const { tools, input } = (await json(request)) as ResponsesRequest;
    const namespace = tools.find(({ type, name }) => type === "namespace" && name?.includes("opsbelt"))?.name;
    const lastResult = JSON.stringify(input.findLast(({ type }) => type === "function_call_output")?.output);
    const step = namespace ? await script(lastResult) : NO_TOOLS;
    const id = `id_${input.length}`;
    const item =
      typeof step === "string"
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: step }] }
        : { type: "function_call", call_id: id, namespace, name: step[0], arguments: JSON.stringify(step[1]) };
    const events = [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => new Promise((resolve) => server.close(() => resolve())),
  };
}
