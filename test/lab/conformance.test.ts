import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { CONFORMANCE } from "../web/conformance.ts";
import { started } from "../web/serve.ts";
import { run } from "./components/process.ts";

const TOKEN = "conformance-0123456789abcdef";
/** The others need prompts, resources, logging or the suite's own sample tools. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

/** The suite cannot send a token. This adds one and changes nothing else, not even Host and Origin. */
async function withToken(url) {
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${TOKEN}` };
    const onward = request(url + incoming.url, { method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}

test.each(SCENARIOS)("passes the MCP conformance scenario %s", async (scenario) => {
  const box = sandbox({ env: { OPSBELT_MCP_TOKEN: TOKEN } });
  const url = await withToken((await started(box)).url);
  const suite = [process.execPath, CONFORMANCE, "server", "--url", url, "--scenario", scenario];
  expect(await run(suite, { cwd: box.cwd })).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
});
