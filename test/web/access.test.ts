import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../../src/web/server.ts";
import { harmlessChange } from "../support/change.ts";
import { approve, marker, sandbox } from "../support/sandbox.ts";
import { send, served, signIn, TOKENS } from "./serve.ts";

const ALICE = { Authorization: `Bearer ${TOKENS.ALICE_TOKEN}` };
const STANDING = "console-0123456789abcdef";

test("only the health check answers without a token", async () => {
  const { url } = await served();
  expect((await send(`${url}/health`)).json).toEqual({ status: "ok" });
  for (const path of ["mcp", "api/about", "api/overview", "api/audit", "api/conversations", "api/outputs/out_1"]) {
    const { status, headers } = await send(`${url}/${path}`);
    expect([path, status, headers["www-authenticate"]]).toEqual([path, 401, 'Bearer realm="opsbelt"']);
  }
});

test("with no MCP token, /mcp refuses everything and the console works", async () => {
  const { url, signIn } = await served({ config: { serve: {} } });
  const refused = await send(`${url}/mcp`, { body: {}, headers: { Authorization: "Bearer " } });
  expect([refused.status, refused.json.error.message]).toEqual([401, expect.stringContaining("OPSBELT_MCP_TOKEN")]);
  expect((await (await signIn())("about")).json).toMatchObject({ mode: "balanced", callers: [] });
});

test("an MCP token cannot approve or sign in, and the console's pass is no MCP token", async () => {
  const { box, url, mcp, runtime, signIn } = await served();
  const id = marker((await (await mcp()).call("shell", harmlessChange(box).args)).text, "approval_id");
  expect((await send(`${url}/api/approvals/${id}`, { body: { verdict: "approved" }, headers: ALICE })).status).toBe(
    401,
  );
  expect((await send(`${url}/api/sign-in`, { body: { token: TOKENS.ALICE_TOKEN } })).status).toBe(401);
  expect(runtime.approvals.pending()).toHaveLength(1);
  expect((await send(`${url}/mcp`, { body: {}, headers: (await signIn()).headers })).status).toBe(401);
});

test("a link works once, until it expires or another replaces it", async () => {
  const { url, server } = await served();
  const statusOf = async (token) => (await send(`${url}/api/sign-in`, { body: { token } })).status;
  const replaced = server.signIn.issue();
  const token = server.signIn.issue();
  expect([await statusOf(replaced), await statusOf(token), await statusOf(token)]).toEqual([401, 200, 401]);
  expect(await statusOf(server.signIn.issue({ minutes: 0 }))).toBe(401);
  expect(await statusOf("")).toBe(401);
});

test("neither half of a pass works alone, and a pass ends with signing out or a day of disuse", async () => {
  const { url, signIn } = await served();
  const [api, idle] = [await signIn(), await signIn()];
  expect(api.answer.headers["set-cookie"][0]).toMatch(/HttpOnly; SameSite=Strict/);
  for (const [name, value] of Object.entries(api.headers)) {
    expect((await send(`${url}/api/about`, { headers: { [name]: value } })).status).toBe(401);
  }
  await api("sign-out", { method: "POST" });
  expect([(await api("about")).status, (await idle("about")).status]).toEqual([401, 200]);
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  expect((await idle("about")).status).toBe(401);
});

test("no tool sees a token: not in its environment, in a file, or in output", async () => {
  const { box, url, server, runtime } = await served({ env: { OPSBELT_CONSOLE_TOKEN: STANDING } });
  const api = await signIn(url, STANDING);
  const secrets = [STANDING, server.signIn.issue(), api.answer.json.key, api.headers.Cookie.split("=")[1]];
  secrets.push(TOKENS.ALICE_TOKEN);
  await runtime.call("shell", { command: "env > seen" }, approve);
  const files = readdirSync(box.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join();
  expect(stored).toContain("PATH=");

  box.write("leak.txt", `before ${secrets.join(" and ")} after`);
  const { text } = await runtime.call("shell", { command: "cat leak.txt" });
  expect(text).toContain("after");
  for (const secret of secrets) expect(stored + text).not.toContain(secret);
  expect((await runtime.call("http_request", { url: `${url}/api/overview` }, approve)).data.status).toBe(401);
});

test("other names and other sites are refused, even with a valid pass", async () => {
  const { url, signIn } = await served({ config: { serve: { origins: "https://ops.example.com/" } } });
  const api = await signIn();
  const cases = [
    [{ Host: "rebound.example.net" }, 403],
    [{ Host: "localhost.example.net" }, 403],
    [{ Origin: "https://example.net" }, 403],
    [{ Origin: "http://127.0.0.1:1" }, 403],
    [{ Origin: "null" }, 403],
    [{ "Sec-Fetch-Site": "same-site" }, 403],
    [{ Origin: url, "Sec-Fetch-Site": "same-origin" }, 200],
    [{ Host: "localhost:9000", Origin: "http://localhost:9000" }, 200],
    [{ Host: "ops.example.com", Origin: "https://ops.example.com" }, 200],
  ];
  for (const [headers, status] of cases)
    expect([headers, (await api("about", { headers })).status]).toEqual([headers, status]);
  const form = { body: "{}", headers: { "Content-Type": "text/plain" } };
  expect((await api("conversations", form)).status).toBe(415);
});

test("large bodies, bad JSON and floods get a clear refusal, and valid tokens still pass", async () => {
  const { url, signIn, mcp } = await served();
  const api = await signIn();
  const announced = await send(`${url}/mcp`, { body: "", headers: { ...ALICE, "Content-Length": "99999999" } });
  expect([announced.status, announced.json.error.message]).toEqual([413, expect.stringContaining("16 MB")]);
  const chunked = {
    body: " ".repeat(1_100_000),
    headers: { "Transfer-Encoding": "chunked", Connection: "keep-alive" },
  };
  expect((await api("conversations", chunked)).status).toBe(413);
  expect((await send(`${url}/mcp`, { body: "{", headers: ALICE })).json.error.code).toBe(-32_700);
  for (const body of ["null", "[]", "[null]", '"text"']) {
    expect((await send(`${url}/mcp`, { body, headers: ALICE })).status).toBe(400);
  }

  const flood = await Promise.all(Array.from({ length: 40 }, () => send(`${url}/mcp`, { body: {} })));
  expect(flood.find(({ status }) => status === 429).headers["retry-after"]).toBe("10");
  expect((await (await mcp()).call("shell", { command: "echo hi" })).text).toContain("hi");
});

test.each([
  [{ tokens: { ci: { token_env: "UNSET" } } }, {}, "UNSET, the token of mcp:ci, is not set"],
  [{ tokens: { a: { token_env: "A" }, b: { token_env: "B" } } }, { A: "same", B: "same" }, "also the token of mcp:a"],
  [{}, { OPSBELT_MCP_TOKEN: STANDING, OPSBELT_CONSOLE_TOKEN: STANDING }, "also the token of the console"],
  [{}, { OPSBELT_CONSOLE_TOKEN: "short" }, "at least 16 characters"],
  [{}, { OPSBELT_CONSOLE_TOKEN: STANDING, COPY: STANDING }, "inherit the console's token in COPY"],
  [{ host: "0.0.0.0" }, { OPSBELT_MCP_TOKEN: "short" }, "at least 16 characters beyond loopback"],
  [{ tokens: { a: { token_env: "A", tools: ["shel"] } } }, { A: "token" }, 'Did you mean "shell"?'],
])("does not start with %j and %j", async (serve, env, message) => {
  const runtime = await sandbox({ config: { serve }, env }).runtime();
  await expect(startServer(runtime, { port: 0 })).rejects.toThrow(message);
});
