import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { defineTool } from "../../src/runtime/tool.ts";
import { harmlessChange } from "../support/change.ts";
import { marker } from "../support/sandbox.ts";
import { eventually } from "../support/wait.ts";
import { send, served, TOKENS, TWO_CALLERS } from "./serve.ts";

const { ALICE_TOKEN: ALICE, BOB_TOKEN: BOB } = TOKENS;
const accept = () => ({ action: "accept", content: {} });

/** A tool that runs until the test lets it end, or its call is stopped. */
function held(risk = "safe") {
  const state = { started: 0, stopped: 0, release: () => {} };
  const released = new Promise((resolve) => {
    state.release = () => resolve("released");
  });
  const tool = defineTool({
    name: "hold",
    description: "Waits.",
    input: z.object({}),
    plan: () => ({ target: {}, effects: [{ kind: "declared", summary: "wait", risk, reason: "waits" }] }),
    run(_plan, { signal, progress }) {
      state.started++;
      progress("holding");
      const stopped = new Promise((resolve) => signal.addEventListener("abort", () => resolve(`${++state.stopped}`)));
      return Promise.race([released, stopped]);
    },
  });
  return Object.assign(state, { customTools: [tool] });
}

function post(url, body, { token = ALICE, session = undefined } = {}) {
  const headers = { Authorization: `Bearer ${token}`, ...(session ? { "Mcp-Session-Id": session } : {}) };
  return send(`${url}/mcp`, { body, headers });
}

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };

describe.each([
  ["2025", false],
  ["2026", true],
])("a %s client", (era, modern) => {
  test("is asked by elicitation, and is named in the audit", async () => {
    const { box, mcp } = await served();
    const change = harmlessChange(box);
    const { client, call } = await mcp(ALICE, { modern, elicit: accept });
    expect(client.getNegotiatedProtocolVersion()).toContain(era);
    expect((await call("shell", change.args)).text).toBe("changed\n[exit_code=0]");
    expect(change.runs()).toBe(1);
    expect(readAudit(box.stateDir)[0]).toMatchObject({ caller: "mcp:alice", approval: { verdict: "approved" } });
  });

  test("gets progress, and stops a call by cancelling it", async () => {
    const hold = held();
    const { mcp } = await served(hold);
    const { call } = await mcp(ALICE, { modern });
    const cancel = new AbortController();
    const onprogress = ({ message }) => message === "holding" && cancel.abort();
    await expect(call("hold", {}, { signal: cancel.signal, onprogress })).rejects.toThrow();
    await eventually(() => expect(hold.stopped).toBe(1));
  });
});

test("each token has its own mode and tools", async () => {
  const bob = { ...TWO_CALLERS.bob, mode: "readonly", tools: ["shell"] };
  const config = { serve: { tokens: { bob } } };
  const { box, mcp } = await served({ config, env: { OPSBELT_MCP_TOKEN: "usual-token" } });
  const [narrow, usual] = [await mcp(BOB), await mcp("usual-token")];
  const names = (await narrow.client.listTools()).tools.map(({ name }) => name);
  expect(names.sort()).toEqual(["analyze_output", "job_stop", "job_wait", "read_output", "shell"]);
  expect((await narrow.call("shell", { command: "touch made" })).text).toContain("readonly");
  expect(existsSync(join(box.cwd, "made"))).toBe(false);
  expect((await usual.call("shell", { command: "touch made" })).isError).toBe(false);
  expect(readAudit(box.stateDir).map(({ caller }) => caller)).toEqual(["mcp:default", "mcp:bob"]);
});

test("one caller cannot use another's outputs, approvals or session", async () => {
  const { box, url, mcp, signIn } = await served();
  const [alice, bob, api] = [await mcp(ALICE), await mcp(BOB), await signIn()];
  const id = marker((await alice.call("shell", { command: "seq 50000" })).text, "output_id");
  expect([(await alice.call("read_output", { id })).isError, (await bob.call("read_output", { id })).isError]).toEqual([
    false,
    true,
  ]);

  const change = harmlessChange(box);
  const approval = marker((await alice.call("shell", change.args)).text, "approval_id");
  await api(`approvals/${approval}`, { body: { verdict: "approved" } });
  expect((await bob.call("shell", change.args)).text).toContain("[approval_id=");
  expect(change.runs()).toBe(0);
  await alice.call("shell", change.args);
  expect(change.runs()).toBe(1);

  const session = alice.transport.sessionId;
  expect([
    (await post(url, PING, { session })).status,
    (await post(url, PING, { session, token: BOB })).status,
  ]).toEqual([200, 404]);
});

test("one caller cannot see or stop another's job", async () => {
  const hold = held();
  const { mcp } = await served({ ...hold, config: { job_after_seconds: 0.05 } });
  const [alice, bob] = [await mcp(ALICE), await mcp(BOB)];
  const id = marker((await alice.call("hold")).text, "job_id");
  for (const tool of ["job_wait", "job_stop"]) expect((await bob.call(tool, { id })).text).not.toContain("holding");
  expect(hold.stopped).toBe(0);
  hold.release();
  await eventually(async () => expect((await alice.call("job_wait", { id })).text).toContain("released"));
});

test.each([
  ["safe", 1],
  ["high", 0],
])("the end of a session during a %s call stops %i calls", async (risk, stopped) => {
  const hold = held(risk);
  const { box, mcp } = await served(hold);
  const { call, transport } = await mcp(ALICE, { elicit: accept });
  call("hold").catch(() => {});
  await eventually(() => expect(hold.started).toBe(1));
  await transport.terminateSession();
  expect(hold.stopped).toBe(stopped);
  hold.release();
  await eventually(() => expect(readAudit(box.stateDir)[0].status).toBeDefined());
});

test("a yes that comes after the client has gone runs nothing", async () => {
  const { box, mcp, runtime } = await served();
  const change = harmlessChange(box);
  const { client, call } = await mcp(ALICE, { elicit: () => void client.close() ?? new Promise(() => {}) });
  await expect(call("shell", change.args)).rejects.toThrow();
  await eventually(() => expect(readAudit(box.stateDir)[0].status).toBeDefined());
  for (const { id } of runtime.approvals.pending()) runtime.approvals.answer(id, { verdict: "approved", by: "test" });
  await runtime.close();
  expect(change.runs()).toBe(0);
});

test("a caller at its limit of calls is told so, and others go on", async () => {
  const hold = held();
  const { url, mcp } = await served(hold);
  const alice = await mcp(ALICE);
  const session = alice.transport.sessionId;
  const batch = (from) =>
    Array.from({ length: 100 }, (_, index) => ({
      ...PING,
      id: from + index,
      method: "tools/call",
      params: { name: "hold" },
    }));
  const batches = [post(url, batch(1_000), { session }), post(url, batch(2_000), { session })];
  await eventually(() => expect(hold.started).toBe(200));
  await expect(alice.call("hold")).rejects.toThrow("200 calls running at once");
  expect((await (await mcp(BOB)).call("shell", { command: "true" })).isError).toBe(false);
  hold.release();
  await Promise.all(batches);
  expect((await alice.call("hold")).text).toBe("released");
});

test("sessions are bounded and expire, and a connected client keeps its own", async () => {
  const { url, mcp } = await served();
  const connected = await mcp(ALICE);
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const begin = async () => (await post(url, { ...PING, method: "initialize", params })).headers["mcp-session-id"];
  const statusOf = async (session) => (await post(url, PING, { session })).status;
  const first = await begin();
  for (let round = 0; round < 10; round++) await Promise.all(Array.from({ length: 50 }, begin));
  const last = await begin();
  expect([await statusOf(first), await statusOf(last)]).toEqual([404, 200]);
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  expect([await statusOf(last), await statusOf(connected.transport.sessionId)]).toEqual([404, 200]);
});

test("a request that takes a running call's id is refused, and gets no other's answer", async () => {
  const hold = held();
  const { url, mcp } = await served(hold);
  const session = (await mcp(ALICE)).transport.sessionId;
  const request = (name, args) => ({ ...PING, id: 77, method: "tools/call", params: { name, arguments: args } });
  const first = post(url, request("hold"), { session });
  await eventually(() => expect(hold.started).toBe(1));
  const second = () => post(url, request("shell", { command: "echo second" }), { session });
  expect(await second()).toMatchObject({ status: 400, text: expect.stringContaining("an id of its own") });
  hold.release();
  expect((await first).text).toContain("released");
  expect((await second()).text).toContain("second");
});

test("a refusal says how to send the token, and a session cannot be begun with a huge greeting", async () => {
  const { url } = await served();
  expect((await post(url, PING, { token: "wrong" })).json.error.message).toMatch(/header, after the word "Bearer"\.$/);
  const clientInfo = { name: "x".repeat(60_000), version: "1" };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  expect((await post(url, { ...PING, method: "initialize", params })).status).toBe(413);
});

test("a graceful stop refuses new requests, and a change finishes and is answered", async () => {
  const hold = held("low");
  const { url, server, mcp } = await served(hold);
  const answer = (await mcp(ALICE, { modern: true })).call("hold");
  await eventually(() => expect(hold.started).toBe(1));
  const closed = server.close();
  expect((await send(`${url}/health`)).status).toBe(503);
  hold.release();
  expect((await answer).text).toBe("released");
  await closed;
  await expect(send(`${url}/health`)).rejects.toThrow("ECONNREFUSED");
});
