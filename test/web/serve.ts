import { request as httpRequest } from "node:http";
import { text as readText } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { startServer } from "../../src/web/server.ts";
import { sandbox } from "../support/sandbox.ts";
import { eventually } from "../support/wait.ts";

export const TOKENS = { ALICE_TOKEN: "alice-0123456789abcdef", BOB_TOKEN: "bob-0123456789abcdef" };
export const TWO_CALLERS = { alice: { token_env: "ALICE_TOKEN" }, bob: { token_env: "BOB_TOKEN" } };

/** The server in this process, with the callers alice and bob unless the configuration names others. */
export async function served({ config = {}, env = {}, customTools = [] } = {}) {
  const box = sandbox({ config: { serve: { tokens: TWO_CALLERS }, ...config }, env: { ...TOKENS, ...env } });
  const runtime = await box.runtime({ caller: "console", customTools });
  const server = await startServer(runtime, { port: 0 });
  // Not awaited: all that is left after the runtime has closed is a pause for the last answers.
  onTestFinished(() => void server.close());
  return {
    box,
    runtime,
    server,
    url: server.url,
    mcp: (token = TOKENS.ALICE_TOKEN, options = {}) => connect(server.url, token, options),
    signIn: () => signIn(server.url, server.signIn.issue()),
  };
}

/** The built `opsbelt serve`, once it has said how to get in. */
export async function started(box, args = []) {
  const command = box.start(["serve", "--port", "0", ...args]);
  await eventually(() => expect(command.seen.stdout, command.seen.stderr).toContain("MCP:"));
  const links = () => command.seen.stdout.match(/http\S+#token=\w+/g) ?? [];
  return { ...command, url: command.seen.stdout.match(/http\S+/)[0], links };
}

/** The official client. `elicit` answers its questions. */
export async function connect(url, token, { modern = false, elicit = undefined } = {}) {
  const negotiation = modern ? { versionNegotiation: { mode: "auto" } } : {};
  const capabilities = elicit ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "test-client", version: "1" }, { capabilities, ...negotiation });
  if (elicit) client.setRequestHandler("elicitation/create", elicit);
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  const transport = new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit });
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(name, args = {}, options = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: args }, options);
    return { text: content[0].text, isError };
  }
  return { client, transport, call };
}

/** One request with exactly these headers, which `fetch` would not allow. */
export function send(url, { body = undefined, method = body === undefined ? "GET" : "POST", headers = {} } = {}) {
  const types = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  return new Promise((resolve, reject) => {
    const request = httpRequest(url, { method, headers: { ...types, ...headers }, agent: false }, async (response) => {
      const text = await readText(response);
      const json = response.headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, text, json });
    });
    request.on("error", reject).end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

/** Signs in as the page does, and gives a function that calls the console's API. */
export async function signIn(url, token) {
  const answer = await send(`${url}/api/sign-in`, { body: { token } });
  expect(answer.status, answer.text).toBe(200);
  const headers = { Cookie: answer.headers["set-cookie"][0].split(";")[0], Authorization: `Bearer ${answer.json.key}` };
  const api = (path, options = {}) =>
    send(`${url}/api/${path}`, { ...options, headers: { ...headers, ...options.headers } });
  return Object.assign(api, { headers, answer });
}
