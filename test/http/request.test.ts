import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { approve, sandbox } from "../support/sandbox.ts";
import { closedUrl, Raw, serve, serveProxy } from "./server.ts";

const TOKEN = "wiki-value-4f9c2d71";

async function client(options = {}) {
  const runtime = await sandbox(options).runtime();
  return (args, callOptions = {}) => runtime.call("http_request", args, callOptions);
}

test("a GET just runs, on one kept-alive connection", async () => {
  const server = await serve(() => new Raw(200, "fine", { "x-build": "7" }));
  const call = await client();
  const result = await call({ url: `${server.url}/health?deep=1#top`, headers: { "X-Try": 1 } });
  expect(result).toMatchObject({ status: "ok", risk: "safe", data: { status: 200, body: "fine" } });
  expect(result.text).toMatch(/^HTTP 200\n.*x-build: 7.*\n\nfine$/s);
  expect(server.seen[0]).toMatchObject({ target: "/health?deep=1", headers: { "x-try": "1" } });
  for (let round = 0; round < 5; round++) await call({ url: server.url });
  expect(server.connections()).toBeLessThanOrEqual(2);
});

test("other methods ask, and are sent once approved", async () => {
  const server = await serve(() => new Raw(201, "made"));
  const call = await client();
  const args = { url: server.url, method: "post", body: { a: 1 } };
  expect((await call(args)).status).toBe("pending");
  expect((await call({ url: server.url, headers: { "X-HTTP-Method-Override": "DELETE" } })).status).toBe("pending");
  expect(server.seen).toEqual([]);
  expect((await call(args, approve)).data.status).toBe(201);
  expect(server.seen).toMatchObject([{ method: "POST", json: { a: 1 } }]);
});

test("an error status is a failure that keeps its body", async () => {
  const server = await serve(() => new Raw(503, "draining"));
  expect(await (await client())({ url: server.url })).toMatchObject({ status: "failed", data: { body: "draining" } });
});

test.each([
  [{ url: "file:///etc/hostname" }, "http:// or https://"],
  [{ url: "localhost:1" }, "http:// or https://"],
  [{ url: "http://me:hunter22@127.0.0.1:1" }, "cannot hold a login"],
  [{ url: "http://127.0.0.1:1", headers: { a: "b\r\nc: d" } }, "one line"],
  [{ url: "http://127.0.0.1:1", body: "x" }, "has no body"],
])("refuses %j", async (args, words) => {
  expect(await (await client())(args)).toMatchObject({ fault: "invalid", text: expect.stringContaining(words) });
});

test.each([
  ["gzip", new Raw(200, gzipSync("héllo"), { "content-encoding": "gzip" })],
  ["brotli", new Raw(200, brotliCompressSync("héllo"), { "content-encoding": "br" })],
  ["Latin-1", new Raw(200, Buffer.from("héllo", "latin1"), { "content-type": "text/html; charset=ISO-8859-1" })],
  ["a byte order mark", new Raw(200, "\ufeffhéllo")],
])("decodes %s, and HEAD has nothing to decode", async (_name, answer) => {
  const { url } = await serve(() => answer);
  const call = await client();
  expect((await call({ url })).data.body).toBe("héllo");
  expect(await call({ url, method: "HEAD" })).toMatchObject({ status: "ok", data: { body: "" } });
});

test("a body is bounded after decompression, and a binary one is not shown", async () => {
  const bomb = Buffer.concat(Array(1_000).fill(gzipSync(Buffer.alloc(2 ** 22))));
  const { url } = await serve(() => new Raw(200, bomb, { "content-encoding": "gzip" }));
  const result = await (await client())({ url });
  expect(result.text).toContain("16,777,216 bytes of binary data");
  expect(result.text).toContain("only the first 16 MB");
  expect(result.data.truncated).toBe(true);
});

test("a body that breaks off is an error that keeps what came", async () => {
  const { url } = await serve((_request, response) => {
    response.writeHead(200, { "content-length": 100 }).write("the start", () => response.destroy());
  });
  const result = await (await client())({ url });
  expect(result).toMatchObject({ status: "error", fault: "lost" });
  expect(result.text).toContain("The connection broke");
});

test("cancelling ends a request that gets no answer", async () => {
  const cancel = new AbortController();
  const { url } = await serve(() => cancel.abort());
  expect((await (await client())({ url }, { signal: cancel.signal })).fault).toBe("cancelled");
});

test("errors name their cause", async () => {
  const call = await client();
  const plain = await serve(() => ({}));
  expect(await call({ url: await closedUrl() })).toMatchObject({ fault: "unreachable" });
  expect((await call({ url: await closedUrl() })).text).toContain("connection was refused");
  expect((await call({ url: plain.url.replace("http", "https") })).text).toContain("does not speak TLS");
});

test("configured credentials go only below their path, and show nowhere", async () => {
  const server = await serve(({ headers }) => new Raw(200, `you sent ${headers.authorization} ${headers["x-key"]}`));
  const wiki = {
    type: "http",
    url: `${server.url}/wiki`,
    username: "me",
    password_env: "W",
    headers: { "X-Key": "plainword" },
  };
  const metrics = { type: "prometheus", url: `${server.url}/metrics`, token_env: "W" };
  const call = await client({ config: { services: { wiki, metrics } }, env: { W: TOKEN } });
  const basic = btoa(`me:${TOKEN}`);

  const result = await call({ url: `${server.url}/wiki/page` });
  expect(server.seen[0].headers).toMatchObject({ authorization: `Basic ${basic}`, "x-key": "plainword" });
  expect(JSON.stringify(result)).not.toMatch(new RegExp(`${basic.slice(0, 12)}|plainword`));
  let shown: unknown;
  const approver = (request) => {
    shown = request;
    return { verdict: "declined", by: "test" };
  };
  await call({ url: `${server.url}/wiki`, method: "DELETE" }, { approver });
  expect(shown).toMatchObject({ action: `DELETE ${server.url}/wiki`, target: { service: "wiki" } });

  const outside = [
    "/",
    "/wiki2",
    "/wiki/../admin",
    "/wiki/%2e%2e/admin",
    "/wiki/..%2fadmin",
    "/wiki/..;/admin",
    "/metrics/x",
  ];
  for (const path of outside) await call({ url: server.url + path });
  await call({ url: `${server.url}/wiki`, headers: { Host: "other" } }, approve);
  expect(server.seen.slice(1).map(({ headers }) => headers.authorization)).toEqual(Array(8).fill(undefined));
});

test("a redirect is followed without the credentials", async () => {
  const other = await serve(() => new Raw(200, "arrived"));
  const next = { "/app/a": "b", "/app/b": "/outside", "/outside": `${other.url}/end` };
  const first = await serve(({ path }) => new Raw(302, "", { location: next[path] }));
  const services = { app: { type: "http", url: `${first.url}/app`, token_env: "W" } };
  const call = await client({ config: { services }, env: { W: TOKEN } });
  const result = await call({ url: `${first.url}/app/a`, headers: { "x-mine": "1" } });
  expect(result.text).toContain(`arrived\nRedirected to ${other.url}/end`);
  expect(first.seen.map(({ headers }) => headers.authorization)).toEqual([
    `Bearer ${TOKEN}`,
    `Bearer ${TOKEN}`,
    undefined,
  ]);
  expect(Object.keys(other.seen[0].headers)).not.toEqual(expect.arrayContaining(["authorization"]));
  expect(other.seen[0].headers["x-mine"]).toBeUndefined();
});

test("a change is not sent again to where it is redirected, and a loop ends", async () => {
  const server = await serve(({ path }) => new Raw(path === "/form" ? 303 : 307, "", { location: "/next" }));
  const call = await client();
  expect((await call({ url: server.url, method: "PUT", body: "x" }, approve)).text).toContain(`PUT ${server.url}/next`);
  expect(server.seen).toHaveLength(1);
  expect((await call({ url: `${server.url}/form`, method: "POST" }, approve)).text).toContain("10 redirects");
  expect(server.seen.slice(2).map(({ method }) => method)).toEqual(Array(10).fill("GET"));
});

// Every request in these goes to a loopback proxy, so none can leave the machine.
test("a public origin is asked about once", async () => {
  const proxy = await serveProxy(() => new Raw(200, "hello"));
  const call = await client({ env: { HTTP_PROXY: proxy.url } });
  expect((await call({ url: "http://status.example.test/" })).status).toBe("pending");
  expect(proxy.seen).toEqual([]);
  expect((await call({ url: "http://status.example.test/" }, approve)).status).toBe("ok");
  expect((await call({ url: "http://status.example.test/more" })).status).toBe("ok");
  expect((await call({ url: "http://other.example.test/" })).status).toBe("pending");
});

test.each(["http://169.254.169.254/", "http://2852039166/", "http://other.example.test/"])(
  "a redirect to %s stops",
  async (location) => {
    const proxy = await serveProxy(() => new Raw(302, "", { location }));
    const call = await client({ env: { HTTP_PROXY: proxy.url } });
    expect((await call({ url: "http://app.internal/" })).text).toContain("call http_request with GET http://");
    expect((await call({ url: location })).status).toBe("pending");
    expect(proxy.seen.map(({ target }) => target)).toEqual(["http://app.internal/"]);
  },
);
