import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, onTestFinished, test } from "vitest";
import { chooseModel, describeModel } from "../../src/agent/model/choice.ts";
import { loadSettings } from "../../src/config/settings.ts";
import { createAgent } from "../../src/index.ts";
import { sandbox } from "../support/sandbox.ts";

/** aimock speaks each vendor's protocol. In front of it, this records the requests and can edit the replies. */
async function vendor(model, { edit = (reply) => reply, reasoning = undefined, agent: more = {} } = {}) {
  const mock = new LLMock({ host: "127.0.0.1", port: 0 });
  const toolCalls = [{ name: "shell", arguments: JSON.stringify({ command: "echo $((6 * 7)); seq 200" }) }];
  mock.addFixture({
    match: { predicate: () => true },
    response: ({ messages }) => {
      const result = messages.findLast(({ role }) => role === "tool")?.content;
      if (result) return { content: `It is ${/\d+/.exec(result)}.` };
      return { toolCalls, reasoning, ...(model.startsWith("google") ? { finishReason: "stop" } : {}) };
    },
  });
  await mock.start();
  const requests = [];
  const front = createServer(async (request, response) => {
    const body = await text(request);
    requests.push({ path: request.url, headers: request.headers, body: JSON.parse(body) });
    const reply = await fetch(mock.url + request.url, { method: "POST", body });
    response.writeHead(reply.status, { "content-type": "text/event-stream" });
    response.end(edit(await reply.text(), requests.length));
  });
  await new Promise((resolve) => front.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => Promise.all([mock.stop(), front.close().closeAllConnections()]));
  const base_url = `http://127.0.0.1:${front.address().port}${model.includes("compatible") ? "/v1" : ""}`;
  const config = { toolsets: ["shell"], agent: { model, base_url, api_key_env: "KEY", retries: 0, ...more } };
  const box = sandbox({ config, env: { KEY: "made-up-key" } });
  return { agent: await createAgent(await box.runtime()), requests };
}

const MODELS = [
  ["anthropic:claude-sonnet-5-5", "/v1/messages", "x-api-key"],
  ["openai:gpt-5.6", "/v1/responses", "authorization"],
  ["google:gemini-3.5-flash", "/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse", "x-goog-api-key"],
  ["ollama:qwen3:8b", "/v1/chat/completions", "authorization"],
  ["openai-compatible:org/model", "/v1/chat/completions", "authorization"],
];

test.each(MODELS)("%s makes a call and reads its result, through its real SDK", async (model, path, keyHeader) => {
  const { agent, requests } = await vendor(model);
  const { conversation, ...answer } = await agent.ask("what is it?");
  expect(answer).toMatchObject({ status: "complete", text: "It is 42.", rounds: 2 });
  expect(requests[0].path).toBe(path);
  expect(requests[0].headers[keyHeader]).toContain("made-up-key");
  expect((await agent.ask("again?", { conversation })).text).toBe("It is 42.");
});

test.each(MODELS.slice(0, 4))("%s: a stream that just stops runs nothing", async (model) => {
  const ending =
    /(event: (message_delta|response\.completed)|data: [^\n]*"finish_reason":"tool_calls").*|,?"finishReason":"\w+"/s;
  const { agent } = await vendor(model, { edit: (reply) => reply.replace(ending, "") });
  expect(await agent.ask("what is it?")).toMatchObject({ status: "failed", fault: "unreachable", calls: [] });
});

test("Anthropic gets cache marks, its signed thinking back, and its tools kept in the last turn", async () => {
  const { agent, requests } = await vendor(MODELS[0][0], { reasoning: "Let me look.", agent: { max_rounds: 1 } });
  const { conversation } = await agent.ask("what is it?");
  await agent.ask("again?", { conversation });
  const [first, { system, messages, tools, tool_choice }, resumed] = requests.map(({ body }) => body);
  expect(system.at(-1).cache_control).toEqual({ type: "ephemeral" });
  expect(messages.at(-1).content.at(-1).cache_control).toEqual({ type: "ephemeral" });
  expect(messages[1].content[0]).toEqual({ type: "thinking", thinking: "Let me look.", signature: expect.any(String) });
  expect([tools, tool_choice]).toEqual([first.tools, { type: "none" }]);
  expect(JSON.stringify(resumed.messages)).not.toContain("thinking");
});

test("OpenAI is told to store nothing, and to leave optional arguments optional", async () => {
  const { agent, requests } = await vendor(MODELS[1][0]);
  await agent.ask("what is it?");
  expect(requests[1].body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
  expect(new Set(requests[1].body.tools.map(({ strict }) => strict))).toEqual(new Set([false]));
});

test.each([
  [MODELS[2][0], /"thoughtSignature":"[^"]+"/, '"thoughtSignature":"c2lnbmVk"'],
  [MODELS[4][0], '"type":"function"', '"type":"function","extra_content":{"google":{"thought_signature":"c2lnbmVk"}}'],
])("%s gets Gemini's thought signature back", async (model, plain, signed) => {
  const { agent, requests } = await vendor(model, { edit: (reply) => reply.replace(plain, signed) });
  await agent.ask("what is it?");
  expect(JSON.stringify(requests[1].body)).toMatch(/thought_?signature":"c2lnbmVk"/i);
});

describe("choosing a model, which contacts nothing", () => {
  const settings = (agent, env = {}) => loadSettings({ config: { agent }, env: { HOME: "/nonexistent", ...env } });

  test.each([
    [{}, { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b" }, { provider: "anthropic", apiKey: "a" }],
    [{}, { ANTHROPIC_API_KEY: " ", GEMINI_API_KEY: "g\n" }, { provider: "google", apiKey: "g" }],
    [{}, { OPENAI_API_KEY: "b", OPENAI_BASE_URL: "https://llm.test/" }, { baseUrl: "https://llm.test/v1" }],
    [{ model: "Ollama: qwen3:8b" }, { OLLAMA_HOST: "gpu1" }, { id: "qwen3:8b", baseUrl: "http://gpu1:11434/v1" }],
    [
      { model: "openai-compatible:m", base_url: "http://llm.test/api/" },
      { OPENAI_API_KEY: "b" },
      { apiKey: undefined },
    ],
  ])("%j with %j", async (agent, env, expected) => {
    expect(chooseModel(await settings(agent, env))).toMatchObject(expected);
  });

  test("another provider's model gets neither the configured address nor its key", async () => {
    const agent = { model: "openai-compatible:m", base_url: "http://llm.test/v1", api_key_env: "KEY" };
    const choice = chooseModel(await settings(agent, { KEY: "k", OPENAI_API_KEY: "b" }), "openai:gpt");
    expect(choice).toMatchObject({ baseUrl: "https://api.openai.com/v1", apiKey: "b" });
  });

  test.each([
    [{}, /Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.*config\.yaml/s],
    [{ model: "gpt-5" }, /not PROVIDER:MODEL/],
    [{ model: "antropic:x" }, /Did you mean "anthropic"/],
    [{ model: "openai:x" }, /Set OPENAI_API_KEY/],
    [{ model: "openai-compatible:x" }, /needs agent\.base_url/],
    [{ base_url: "http://llm.test" }, /Set agent\.model/],
  ])("%j says what to set", async (agent, problem) => {
    expect(describeModel(await settings(agent))).toEqual({
      configured: false,
      problem: expect.stringMatching(problem),
    });
  });
});
