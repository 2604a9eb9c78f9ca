import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALLOW_CHANGES, agentWith } from "./setup.ts";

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
  ["no stream", whole({ choices: [{ message: { content: null, tool_calls: [CALL] }, finish_reason: "tool_calls" }] })],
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
