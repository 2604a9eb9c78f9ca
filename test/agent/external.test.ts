import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { checkServers } from "../../src/tools/external/index.ts";
import { call } from "../support/mock-model.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { agentWith } from "./setup.ts";
import { ticketsServer } from "./tickets-server.mjs";

const program = fileURLToPath(new URL("tickets-server.mjs", import.meta.url));
const tickets = { name: "tickets", command: process.execPath, args: [program, "stdio"], cwd: "~" };

function warnings() {
  const spy = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.join("\n");
}

async function listening(fetch) {
  const http = serve({ fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  await new Promise((resolve) => http.once("listening", resolve));
  onTestFinished(() => void http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}/mcp`;
}

test("a server's tools ask whatever it claims, get only their own secrets, and survive its crash", async () => {
  const server = {
    ...tickets,
    read_only: ["get", "show.env", "pid", "hang"],
    env: { REGION: "eu", PLAIN_TOKEN: "Zq81written-in-config" },
    secrets_env: { TICKETS_KEY: "OUR_KEY" },
  };
  const env = { OUR_KEY: "made-up-key-1", OPENAI_API_KEY: "made-up-key-2" };
  const box = sandbox({ config: { mcp_servers: [server] }, env });
  const runtime = await box.runtime();
  const names = runtime.tools().map(({ name }) => name);
  const closed = join(box.home, "closed");

  expect(await runtime.call("tickets__close", { id: 7 })).toMatchObject({ status: "pending", risk: "high" });
  expect((await runtime.call("tickets__close", {}, approve)).fault).toBe("invalid");
  expect(existsSync(closed)).toBe(false);
  expect((await runtime.call("tickets__close", { id: "7" }, approve)).text).toBe("closed");
  expect(readFileSync(closed, "utf8")).toBe("7\n");
  expect(await runtime.call("tickets__get", { id: 7 })).toMatchObject({
    risk: "safe",
    text: '{"id":7}',
    data: { id: 7 },
  });
  expect(await runtime.call("tickets__get", { id: 8 })).toMatchObject({ status: "failed", text: "No such ticket" });
  const showEnv = names.find((name) => /^tickets__show_env_\w{6}$/.test(name));
  expect((await runtime.call(showEnv)).text).toMatch(/^eu \[REDACTED\S+ \[REDACTED\S+ $/);
  expect((await runtime.call("tickets__hang", {}, { signal: AbortSignal.timeout(100) })).fault).toBe("cancelled");
  const readonly = runtime.as({ caller: "reader", mode: "readonly" });
  expect(readonly.tools().map(({ name }) => name)).not.toContain("tickets__close");

  const crashed = await runtime.call("tickets__crash", {}, approve);
  expect(crashed).toMatchObject({ fault: "lost", text: expect.stringContaining("may have been made") });
  const pid = Number((await runtime.call("tickets__pid")).text);
  await runtime.close();
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});

test("the agent uses a server over HTTP, with its token, where a rule allows it", async () => {
  const handler = createMcpHandler(ticketsServer);
  const fetch = (request) =>
    request.headers.get("authorization") === "Bearer made-up-token"
      ? handler.fetch(request)
      : new Response("", { status: 401 });
  const server = { name: "desk", url: await listening(fetch), token_env: "DESK", tools: ["get"] };
  const config = { mcp_servers: [server], rules: [{ action: "allow", tools: ["desk__get"] }] };
  const script = [
    call("desk__get", { id: 7 }),
    ({ last, tools }) => `${last} ${tools.filter((name) => name.startsWith("desk"))}`,
  ];
  const { ask, runtime } = await agentWith(script, { config, env: { DESK: "made-up-token" } });

  expect((await ask()).text).toBe('{"id":7} desk__get');
  const misspelt = { ...runtime.settings, mcp_servers: [{ ...runtime.settings.mcp_servers[0], read_only: ["gte"] }] };
  expect(await checkServers(misspelt)).toMatchObject([{ state: "failed", detail: 'it has no tool "gte"' }]);
});

test("one call's failure does not cut off a change that is under way on the same server", async () => {
  const handler = createMcpHandler(ticketsServer);
  const held = [];
  async function fetch(request) {
    const body = await request.clone().text();
    if (body.includes('"name":"pid"')) return new Response("bad gateway", { status: 502 });
    if (body.includes('"name":"get"')) await new Promise((resolve) => held.push(resolve));
    return handler.fetch(request);
  }
  const server = { name: "desk", url: await listening(fetch), read_only: ["pid"] };
  const runtime = await sandbox({ config: { mcp_servers: [server] } }).runtime();
  const change = runtime.call("desk__get", { id: 7 }, approve);
  await vi.waitUntil(() => held.length, { timeout: 20_000 });
  expect((await runtime.call("desk__pid")).fault).toBe("lost");
  held[0]();
  expect((await change).status).toBe("ok");
});

test("servers that are missing, dying or silent take nothing else down", async () => {
  const said = warnings();
  const mcp_servers = [
    { name: "missing", command: "no-such-server --flag" },
    { name: "dying", command: "sh", args: ["-c", "echo bad key $KEY >&2"], secrets_env: { KEY: "OUR_KEY" } },
    { name: "silent", command: "sh", args: ["-c", "cat >/dev/null"], start_seconds: 0.2 },
    { name: "keyless", command: "true", secrets_env: { KEY: "UNSET" } },
  ];
  const tools = ["shell", "missing__*", "dying__get", "silent__*", "keyless__*"];
  const runtime = await sandbox({ config: { mcp_servers, tools }, env: { OUR_KEY: "made-up-key" } }).runtime();

  expect((await runtime.call("shell", { command: "echo alive" })).status).toBe("ok");
  const result = await runtime.call("dying__get");
  expect(result).toMatchObject({ fault: "unreachable", text: expect.stringContaining("It said: bad key [REDACTED") });
  for (const words of ["arguments go in args", "silent is down", "UNSET is not set"]) expect(said()).toContain(words);
});

test("a server is not started when none of its tools is wanted", async () => {
  const box = sandbox({ config: { mcp_servers: [{ name: "eager", command: "touch", args: ["started"], cwd: "~" }] } });
  await box.runtime({ tools: ["shell"] });
  expect(existsSync(join(box.home, "started"))).toBe(false);
});

test("opsbelt as its own server stops at one level", async () => {
  const self = { name: "self", command: process.execPath, args: [inject("cli"), "mcp"], tools: ["*shell"] };
  const runtime = await sandbox({ config: { toolsets: ["shell"], mcp_servers: [self] } }).runtime();
  expect(runtime.tools().flatMap(({ name }) => (name.endsWith("shell") ? name : []))).toEqual(["shell", "self__shell"]);
});
