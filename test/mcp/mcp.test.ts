import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { harmlessChange } from "../support/change.ts";
import { marker, sandbox } from "../support/sandbox.ts";
import { atTerminal } from "../support/terminal.ts";
import { eventually, isRunning, written } from "../support/wait.ts";

const UNTIL_GO = "until [ -e go ]; do sleep 0.02; done";

describe.each([
  ["2025", false],
  ["2026", true],
])("a %s client", (year, modern) => {
  test("gets text that stands alone, and an error only when the call itself failed", async () => {
    const { client, call } = await sandbox().mcp({ modern });
    expect(client.getNegotiatedProtocolVersion()).toMatch(new RegExp(`^${year}`));
    const result = await client.callTool({ name: "shell", arguments: { command: "echo hi" } });
    expect(result.content).toEqual([{ type: "text", text: "hi\n[exit_code=0]" }]);
    expect(result.structuredContent).toBeUndefined();
    expect((await client.listTools()).tools.filter((tool) => tool.outputSchema)).toEqual([]);
    expect(await call("shell", { command: "grep x /dev/null" })).toEqual({ text: "[exit_code=1]", isError: false });
    expect(await call("shell", { cmd: "ls" })).toEqual({
      text: expect.stringContaining("Valid arguments"),
      isError: true,
    });
  });

  test("is asked by elicitation: accept is enough, and decline and cancel differ", async () => {
    const box = sandbox();
    const { args, runs } = harmlessChange(box);
    const actions = ["cancel", "decline", "accept"];
    const asked = [];
    const elicit = ({ params }) => ({ action: actions[asked.push(params) - 1] });
    const { call } = await box.mcp({ modern, elicit });
    expect(await call("shell", args)).toEqual({
      text: expect.stringMatching(/nobody answered[\s\S]*\[approval_id=/),
      isError: false,
    });
    expect(await call("shell", args)).toEqual({ text: expect.stringContaining("Declined"), isError: true });
    expect(runs()).toBe(0);
    expect((await call("shell", args)).text).toBe("changed\n[exit_code=0]");
    expect(runs()).toBe(1);
    expect(asked[0].message).toContain("./change.sh");
    expect(asked[0].requestedSchema.required).toBeUndefined();
  });

  test("sees progress, and its cancel stops the command", async () => {
    const box = sandbox({ config: { rules: [{ action: "allow", tools: ["shell"] }] } });
    const { call } = await box.mcp({ modern });
    const cancel = new AbortController();
    const onprogress = ({ message }) => message === "working" && cancel.abort();
    const command = "echo $$ > pid; echo working; sleep 30; touch done";
    await expect(call("shell", { command }, { signal: cancel.signal, onprogress })).rejects.toThrow();
    await eventually(() => expect(readAudit(box.stateDir)[0].outcome).toBe("stopped"));
    expect(isRunning(await written(join(box.cwd, "pid")))).toBe(false);
    expect(existsSync(join(box.cwd, "done"))).toBe(false);
  });
});

test("a client that cannot ask gets a pending approval, which a person answers at a terminal", async () => {
  const box = sandbox();
  const { args, runs } = harmlessChange(box);
  const { call } = await box.mcp();
  const id = marker((await call("shell", args)).text, "approval_id");
  expect(await box.cli(["approve", id], { input: "y\n" })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("terminal"),
  });
  expect(await atTerminal(box, ["approve", id], "y\n")).toMatchObject({
    code: 0,
    screen: expect.stringContaining("./change.sh"),
  });
  expect(runs()).toBe(0);
  expect((await call("shell", args)).text).toContain("[exit_code=0]");

  const next = marker((await call("shell", args)).text, "approval_id");
  await box.cli(["reject", next, "--note", "not during the sale"]);
  expect((await call("shell", args)).text).toContain("not during the sale");
  expect(runs()).toBe(1);
});

test("a question that the client failed to show is not a refusal", async () => {
  const box = sandbox();
  const elicit = () => Promise.reject(Object.assign(new Error("Method not found"), { code: -32601 }));
  const { call } = await box.mcp({ elicit });
  expect((await call("shell", harmlessChange(box).args)).text).toContain("Nobody was asked");
});

test("a yes after the client cancelled runs nothing", async () => {
  const box = sandbox();
  const { args, runs } = harmlessChange(box);
  const cancel = new AbortController();
  const elicit = () => {
    cancel.abort();
    return sleep(100, { action: "accept" });
  };
  const { call } = await box.mcp({ elicit });
  await expect(call("shell", args, { signal: cancel.signal })).rejects.toThrow();
  await sleep(200);
  await call("shell", { command: "true" });
  expect(readAudit(box.stateDir, { risk: "high" })).toMatchObject([{ outcome: "not_started" }]);
  expect(runs()).toBe(0);
});

test("a slow answer leaves the call pending, and serves the repeated call", async () => {
  const box = sandbox({ config: { job_after_seconds: 1.5 } });
  const { args, runs } = harmlessChange(box);
  let answer: (result: object) => void;
  const elicit = () =>
    new Promise((resolve) => {
      answer = resolve;
    });
  const { call } = await box.mcp({ elicit });
  const id = marker((await call("shell", args)).text, "approval_id");
  answer({ action: "accept" });
  const { approvals } = await box.runtime();
  await eventually(() => expect(approvals.get(id).answer).toBeDefined());
  expect(runs()).toBe(0);
  expect((await call("shell", args)).text).toContain("changed");
});

test("a call that would outlast the client comes back as a job", async () => {
  const box = sandbox({ config: { job_after_seconds: 0.3, rules: [{ action: "allow", tools: ["shell"] }] } });
  const { call } = await box.mcp();
  const id = marker((await call("shell", { command: `${UNTIL_GO}; exit 7` })).text, "job_id");
  box.write("go", "");
  await eventually(async () => expect((await call("job_wait", { id })).text).toBe("[exit_code=7]"));
});

test("when its input ends, the server stops reads, lets a change finish, and exits", async () => {
  const box = sandbox({ config: { rules: [{ action: "allow", tools: ["shell"] }] } });
  const { child, done } = box.start(["mcp"], { keepInputOpen: true });
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } });
  send(2, "tools/call", { name: "shell", arguments: { command: "sleep 300" } });
  send(3, "tools/call", { name: "shell", arguments: { command: `${UNTIL_GO}; touch done` } });
  await eventually(() => expect(readAudit(box.stateDir, { outcome: "started" })).toHaveLength(2));
  child.stdin.end();
  await eventually(() =>
    expect(readAudit(box.stateDir, { outcome: "stopped" })).toMatchObject([{ action: "sleep 300" }]),
  );
  box.write("go", "");
  expect((await done).code).toBe(0);
  expect(existsSync(join(box.cwd, "done"))).toBe(true);
  expect(readAudit(box.stateDir)[0].outcome).toBe("finished");
});

test("--mode and --tools hold through MCP", async () => {
  const { client, call } = await sandbox().mcp({ args: ["--mode", "readonly", "--tools", "shell,kubectl"] });
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(6);
  expect(tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
  expect(await call("shell", { command: "touch x" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("readonly"),
  });
});
