import { afterEach, expect, test, vi } from "vitest";
import { approve, sandbox } from "../support/sandbox.ts";
import { certificate } from "./certificates.ts";
import { Raw, serve } from "./server.ts";

afterEach(() => vi.unstubAllEnvs());

async function call(args, options = {}) {
  return (await sandbox(options).runtime()).call("http_request", args, approve);
}

test("a caller cannot say where a request ends", async () => {
  const server = await serve(() => new Raw(200));
  const body = "0\r\n\r\nGET /second HTTP/1.1\r\nhost: a\r\n\r\né";
  const headers = { "Transfer-Encoding": "chunked", "Content-Length": "0", Connection: "upgrade", Upgrade: "h2c" };
  expect((await call({ url: server.url, method: "DELETE", headers, body })).status).toBe("ok");
  expect(server.seen).toMatchObject([{ method: "DELETE", text: body }]);
});

test.each([
  ["HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: other\r\n\r\n", "connection broke"],
  ["SSH-2.0-server\r\n", "not HTTP"],
  ["HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf", "the body did not end"],
])("the answer %j is an error", async (answer, words) => {
  const { url } = await serve((_request, response) => void response.socket.end(answer));
  expect(await call({ url })).toMatchObject({ status: "error", text: expect.stringContaining(words) });
});

test("a port without TLS, and a credential that no header can hold, are named", async () => {
  const { url, seen } = await serve(() => ({}));
  expect((await call({ url: url.replace("http", "https") })).text).toContain("does not speak TLS");
  const config = { services: { site: { type: "http", url, token_env: "T" } } };
  expect(await call({ url }, { config, env: { T: "first-line\nsecond-line" } })).toMatchObject({ fault: "invalid" });
  expect(seen).toEqual([]);
});

test("Node's switch for certificate checks does not turn them off", async () => {
  const { url, seen } = await serve(() => ({}), { tls: certificate(sandbox().root, "server") });
  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  expect((await call({ url })).text).toContain("not trusted");
  expect(seen).toEqual([]);
});
