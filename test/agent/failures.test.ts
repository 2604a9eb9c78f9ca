import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createAgent } from "../../src/index.ts";
import { startMockModel } from "../support/mock-model.ts";
import { ALLOW_CHANGES, agentWith, scripted, shell } from "./setup.ts";

const limited = { status: 429, message: "slow down", headers: { "retry-after-ms": "5" } };
const retries = (events) => events.filter(({ type }) => type === "retry");

test("a rate limit and a dropped stream are retried, and no call runs twice", async () => {
  const change = shell("echo once >> ran", "Writing.");
  const script = [{ ...change, drop: true }, change, limited, "done"];
  const { ask, cwd, events, model } = await agentWith(script, { config: ALLOW_CHANGES });
  expect(await ask()).toMatchObject({ status: "complete", rounds: 2 });
  expect(readFileSync(join(cwd, "ran"), "utf8")).toBe("once\n");
  expect(retries(events)).toMatchObject([{ attempt: 1 }, { delay_ms: 5, reason: "HTTP 429: slow down" }]);
  expect(model.requests[1].messages).toEqual(model.requests[0].messages);
});

test("when the tries run out, the answer says why and keeps the calls that ran", async () => {
  const { ask, model } = await agentWith(({ index }) => (index ? limited : shell("echo seen")), {
    agent: { retries: 2 },
  });
  const answer = await ask();
  expect(answer).toMatchObject({ status: "failed", fault: "unreachable", calls: [{ action: "echo seen" }] });
  expect(answer.reason).toContain("rate limit");
  expect(model.requests).toHaveLength(4);
});

test("when the summary at a limit is refused, the calls are still listed", async () => {
  const { ask } = await agentWith([shell("echo seen"), { status: 400, message: "tools is required" }], {
    agent: { max_rounds: 1 },
  });
  expect(await ask()).toMatchObject({
    status: "incomplete",
    text: expect.stringContaining("shell (ok): echo seen"),
    reason: expect.stringMatching(/limit of 1 round.*tools is required/),
  });
});

test.each([
  [{ text: "Half", hang: true }, "No word from it for 0.2 s"],
  [{ text: "" }, "The reply was empty"],
  [{ status: 404, message: "no such model" }, "Check the model's name"],
  [{ status: 429, headers: { "retry-after": "3600" } }, "Wait for the rate limit"],
])("a failure is explained: %j", async (step, words) => {
  const agent = { retries: step.status ? 4 : 0, timeout_seconds: step.hang ? 0.2 : 60 };
  expect((await (await agentWith([step], { agent })).ask()).reason).toContain(words);
});

test("a wrong key is not retried, and is never repeated", async () => {
  const env = { MODEL_KEY: "made-up-key-4711" };
  const script = ({ headers }) => ({ status: 401, message: `Wrong key ${headers.authorization.slice(7)}` });
  const { ask, model, store, events } = await agentWith(script, { agent: { api_key_env: "MODEL_KEY" }, env });
  const { reason, conversation } = await ask();
  expect(reason).toMatch(/Wrong key \[REDACTED.*Check the key in MODEL_KEY/);
  expect(model.requests).toHaveLength(1);
  expect(JSON.stringify(events) + readFileSync(store.fileOf(conversation))).not.toContain(env.MODEL_KEY);
});

test("a redirect is not followed", async () => {
  const other = await startMockModel(["reached"]);
  onTestFinished(other.stop);
  const { ask } = await agentWith([{ status: 307, headers: { location: `${other.url}/chat/completions` } }]);
  expect((await ask()).reason).toContain("redirect");
  expect(other.requests).toEqual([]);
});

test("a server that is down is reported at once", async () => {
  const { ask, model, events } = await agentWith([]);
  await model.stop();
  expect((await ask()).reason).toContain(`Check that the server at ${model.url} is up`);
  expect(retries(events)).toEqual([]);
});

test("the wait for a retry can be interrupted", async () => {
  const { agent } = await agentWith([{ status: 503, headers: { "retry-after": "100" } }]);
  const stop = new AbortController();
  const onEvent = ({ type }) => type === "retry" && stop.abort();
  expect((await agent.ask("why?", { signal: stop.signal, onEvent })).status).toBe("interrupted");
});

test("the model is reached through the proxy that the environment names", async () => {
  const { createServer, request } = await import("node:http");
  const proxied = [];
  const proxy = createServer((incoming, outgoing) => {
    proxied.push(incoming.url);
    const { method, headers } = incoming;
    incoming.pipe(request(incoming.url, { method, headers }, (answer) => answer.pipe(outgoing)));
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void proxy.close().closeAllConnections());
  const box = await scripted(["through"], { env: { HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}` } });
  expect((await (await createAgent(await box.runtime())).ask("why?")).text).toBe("through");
  expect(proxied).toEqual([`${box.model.url}/chat/completions`]);
});

test("an address that gives a web page is reported at once", async () => {
  const { ask, model } = await agentWith([{ status: 200, headers: { "content-type": "text/html" } }]);
  expect((await ask()).reason).toContain(
    `It sent text/html, not a stream. Check the model's name, and that ${model.url}`,
  );
});

describe("the dialects of compatible servers", () => {
  const ARGUMENTS = { command: "echo once >> ran" };
  const CALL = { index: 0, id: "a", function: { name: "shell", arguments: JSON.stringify(ARGUMENTS) } };
  const says = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
  const calls = (call) => says({ tool_calls: [call] });
  const END = says({}, "tool_calls");
  const stream = (...chunks) => ({
    raw: `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`,
  });
  const whole = (body) => ({ raw: JSON.stringify(body), type: "application/json" });
  const withNoRetry = (...script) => agentWith(script, { config: ALLOW_CHANGES, agent: { retries: 0 } });

  test.each([
    ["no id", stream(calls({ ...CALL, id: undefined }), END)],
    ["its id before its function", stream(calls({ index: 0, id: "a" }), calls({ ...CALL, id: undefined }), END)],
    ["arguments as an object", stream(calls({ ...CALL, function: { name: "shell", arguments: ARGUMENTS } }), END)],
    ["a second copy", stream(calls(CALL), calls(CALL), END)],
    ["no finish reason before [DONE]", stream(calls(CALL))],
    ["usage that has no choices", stream(calls(CALL), END, { usage: { prompt_tokens: 5 } })],
    [
      "no stream",
      whole({ choices: [{ message: { content: null, tool_calls: [CALL] }, finish_reason: "tool_calls" }] }),
    ],
  ])("a call that comes with %s runs once", async (_name, step) => {
    const { ask, cwd } = await withNoRetry(step, "done");
    expect(await ask()).toMatchObject({ status: "complete", text: "done" });
    expect(readFileSync(join(cwd, "ran"), "utf8")).toBe("once\n");
  });

  test.each([
    ["failed. the runner has stopped.", stream(calls(CALL), { error: "the runner has stopped" })],
    ["failed. No model is loaded.", whole({ error: { message: "No model is loaded" } })],
    ["agent.context_tokens", { raw: 'error: {"message":"the request exceeds the available context size"}\n\n' }],
    ["ended with abort", stream(says({ content: "The cause is" }), says({}, "abort"))],
    ["It sent application/json", whole({ status: "ok" })],
  ])("a reply that is no answer says %j", async (words, step) => {
    const answer = await (await withNoRetry(step)).ask();
    expect(answer).toMatchObject({ status: "failed", calls: [], reason: expect.stringContaining(words) });
  });

  test("thoughts at the head of the text are not the answer, wherever the stream splits them", async () => {
    const pieces = [..."\n<think>Perhaps DNS.</think>\n\nA full disk. <think>"].map((content) => says({ content }));
    const { ask, events } = await withNoRetry(stream(...pieces, says({}, "stop")));
    expect((await ask()).text).toBe("A full disk. <think>");
    expect(events.map(({ text }) => text).join("")).toBe("A full disk. <think>");
  });

  test("arguments that nest without end are one bad call, and the work goes on", async () => {
    const args = `{"command":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
    const { ask } = await withNoRetry({ calls: [{ tool: "shell", args }] }, ({ last }) => last);
    expect(await ask()).toMatchObject({ status: "complete", text: expect.stringContaining("Nothing was run") });
  });
});
