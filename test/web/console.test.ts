import { expect, onTestFinished, test } from "vitest";
import { figureOf } from "../../src/web/chat/figure.ts";
import { harmlessChange } from "../support/change.ts";
import { call, startMockModel } from "../support/mock-model.ts";
import { sandbox } from "../support/sandbox.ts";
import { eventually } from "../support/wait.ts";
import { send, served, signIn, started } from "./serve.ts";

async function chatting(script) {
  const model = await startMockModel(script);
  onTestFinished(model.stop);
  const server = await served({ config: { agent: model.config } });
  const api = await server.signIn();
  const ask = (question, conversation) => api("conversations", { body: { question, conversation } });
  const until = (id, check) =>
    eventually(async () => {
      const { json } = await api(`conversations/${id}`);
      check(json);
      return json;
    });
  return { ...server, model, api, ask, until };
}

test("opsbelt serve prints its address and a link, serves the page under a strict policy, and stops cleanly", async () => {
  const box = sandbox();
  const { url, links, seen, child, done } = await started(box);
  expect(seen.stdout.split("\n")[0]).toMatch(/ http:\/\/127\.0\.0\.1:\d+$/);
  const page = await send(url);
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  for (const [, file] of page.text.matchAll(/(?:src|href)="(.+?)"/g))
    expect((await send(`${url}/${file}`)).status).toBe(200);
  expect((await send(`${url}/..%2Fcli.js`)).status).toBe(404);
  expect((await (await signIn(url, links()[0].split("=")[1]))("about")).json.model.configured).toBe(false);

  const second = await box.cli(["serve", "--port", new URL(url).port]);
  expect([second.code, second.stderr]).toEqual([2, expect.stringContaining("the port is in use")]);
  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
});

test("a turn waits for an answer with no page attached, and the note reaches the model", async () => {
  const { box, api, ask, until } = await chatting([call("shell", { command: "./change.sh" }), ({ last }) => last]);
  const change = harmlessChange(box);
  const { id } = (await ask("Change it.")).json;
  const waiting = await until(id, ({ entries }) => expect(entries[1].asks).toBeDefined());
  expect((await ask("Again.", id)).status).toBe(409);
  expect((await api(`conversations/${id}`, { method: "DELETE" })).status).toBe(409);

  const answer = (verdict) => api(`approvals/${waiting.entries[1].asks}`, { body: { verdict, note: "Not today." } });
  expect([(await answer("declined")).status, (await answer("approved")).status]).toEqual([204, 400]);
  const { entries } = await until(id, ({ running }) => expect(running).toBe(false));
  expect(entries.map(({ type }) => type)).toEqual(["user", "call", "assistant", "end"]);
  expect(entries[2].text).toContain("Not today.");
  expect(change.runs()).toBe(0);
});

test("stopping a turn withdraws its request", async () => {
  const { box, api, ask, until, runtime } = await chatting([call("shell", { command: "./change.sh" })]);
  harmlessChange(box);
  const { id } = (await ask("Change it.")).json;
  await eventually(() => expect(runtime.approvals.pending()).toHaveLength(1));
  await api(`conversations/${id}/stop`, { method: "POST" });
  await until(id, ({ entries }) => expect(entries.at(-1).status).toBe("interrupted"));
  expect((await api("overview")).json).toMatchObject({ pending: [], running: [] });
});

test("a conversation that cannot be saved stays on the page and goes on", async () => {
  const { box, ask, until } = await chatting(["First.", "Second."]);
  box.write(`${box.stateDir}/conversations`, "a file in the folder's place");
  const { id } = (await ask("One.")).json;
  await until(id, ({ unsaved }) => expect(unsaved).toBeDefined());
  await ask("Two.", id);
  const { entries } = await until(id, ({ running }) => expect(running).toBe(false));
  expect(entries.flatMap(({ text }) => text ?? [])).toEqual(["One.", "First.", "Two.", "Second."]);
});

test("bad input to the console's API names its cause", async () => {
  const api = await (await served()).signIn();
  const cases = [
    ["conversations", { question: "Why?" }, "No model is configured"],
    ["conversations/..%2F..%2Fx", undefined, "does not exist"],
    ["approvals/apr_000000000000", { verdict: "approved" }, "is not pending"],
    ["approvals/apr_000000000000", { verdict: "aproved" }, 'Did you mean "approved"?'],
    ["audit?limit=many", undefined, "limit must be a number"],
    ["outputs/out_000000000000", undefined, "output"],
  ];
  for (const [path, body, message] of cases) {
    const { status, json } = await api(path, { body });
    expect([status < 500, json.error]).toEqual([true, expect.stringContaining(message)]);
  }
});

test("a chart of much data keeps the first series, their spikes and their gaps", () => {
  const flat = (level) => Array.from({ length: 10_000 }, (_, step) => [step * 1_000, level]);
  const spiky = flat(1).with(1_234, [1_234_000, 99]).toSpliced(5_000, 100);
  const series = [spiky, ...Array.from({ length: 30 }, (_, level) => flat(level))].map((points) => ({
    labels: {},
    points,
  }));
  const figure = figureOf({ series });
  expect([figure.total, figure.series.length]).toEqual([31, 10]);
  const { points } = figure.series[0];
  expect(points.length).toBeLessThan(1_000);
  expect(points).toContainEqual([1_234_000, 99]);
  expect(points.filter(([, value]) => value === null)).toHaveLength(1);
  expect(figureOf({ series: "other", hosts: [{ name: "other" }] })).toBeUndefined();
});
