import { expect, test } from "vitest";
import { proxyFor } from "../../src/exec/http/proxy.ts";
import { sandbox } from "../support/sandbox.ts";
import { certificate } from "./certificates.ts";
import { closedUrl, serve, serveProxy } from "./server.ts";

const answer = () => ({ status: "success", data: { resultType: "scalar", result: [1, "42"] } });

async function query(service, env = {}) {
  const config = { services: { metrics: { type: "prometheus", ...service } } };
  return (await sandbox({ config, env }).runtime()).call("prometheus_query", { query: "42" });
}

test("a private certificate is named as the problem, and can be trusted", async () => {
  const box = sandbox();
  const own = certificate(box.root, "server");
  const { url } = await serve(answer, { tls: own });
  expect(await query({ url })).toMatchObject({
    fault: "unreachable",
    text: expect.stringMatching(/self.signed.*ca_file/),
  });
  expect((await query({ url, ca_file: own.certFile })).text).toContain("42");
  expect((await query({ url }, { SSL_CERT_FILE: own.certFile })).text).toContain("42");
  expect((await query({ url, ca_file: "/no/such.pem" })).text).toContain("Cannot use ca_file /no/such.pem");
  expect((await query({ url, ca_file: box.write("empty.pem", "") })).text).toContain("not in PEM form");

  const other = certificate(box.root, "other", "DNS:other.internal");
  const misnamed = await serve(answer, { tls: other });
  expect((await query({ url: misnamed.url, ca_file: other.certFile })).text).toContain("for another name");
});

test("a client certificate is presented, and only for its service", async () => {
  const { root } = sandbox();
  const [own, client] = [certificate(root, "server"), certificate(root, "client")];
  const { url, seen } = await serve(answer, { tls: { ...own, ca: client.cert, requestCert: true } });
  const service = { url, ca_file: own.certFile, cert_file: client.certFile, key_file: client.keyFile };
  expect((await query({ url, ca_file: own.certFile })).status).toBe("error");
  expect((await query({ ...service, key_file: own.keyFile })).text).toContain("must be the private key of cert_file");

  const runtime = await sandbox({ config: { services: { metrics: { type: "prometheus", ...service } } } }).runtime();
  expect((await runtime.call("prometheus_query", { query: "42" })).status).toBe("ok");
  expect((await runtime.call("http_request", { url })).status).toBe("error");
  expect(seen).toHaveLength(1);
});

test("HTTPS_PROXY is used with its login, and the proxy never sees the token", async () => {
  const own = certificate(sandbox().root, "server");
  const server = await serve(answer, { tls: own });
  const proxy = await serveProxy(answer, server.port);
  const url = (await closedUrl()).replace("http", "https");
  const env = { HTTPS_PROXY: proxy.url.replace("//", "//me:p%40ss@"), T: "token-value-1" };
  const service = { url, ca_file: own.certFile, token_env: "T" };
  expect((await query(service, env)).text).toContain("42");
  expect(proxy.tunnels[0].headers["proxy-authorization"]).toBe(`Basic ${btoa("me:p@ss")}`);
  expect(proxy.tunnels[0].headers.authorization).toBeUndefined();
  expect((await query(service, { ...env, NO_PROXY: "127.0.0.0/8" })).text).toContain("connection was refused");
});

test("a proxy's failure names the proxy", async () => {
  const url = (await closedUrl()).replace("http", "https");
  const proxy = await serveProxy(answer);
  expect((await query({ url }, { https_proxy: proxy.url })).text).toMatch(/through the proxy 127.*403.*proxy refused/);
  expect((await query({ url }, { https_proxy: await closedUrl() })).text).toMatch(/through the proxy.*refused/);
});

test.each([
  ["*", "http://a.test", false],
  ["b.test, .a.test", "http://x.a.test", false],
  ["*.A.test", "http://a.test", false],
  ["a.test", "http://nota.test", true],
  ["a.test:80", "http://a.test", false],
  ["a.test:81", "http://a.test", true],
  ["10.0.0.0/8", "http://10.2.3.4", false],
  ["10.0.0.0/8,1.2.3.4/99", "http://11.2.3.4", true],
  ["::1", "http://[::1]:9", false],
  ["[::1]:9", "http://[::1]:9", false],
])("NO_PROXY=%s sends %s through the proxy: %s", (NO_PROXY, url, isProxied) => {
  expect(proxyFor(new URL(url), { HTTP_PROXY: "proxy:3128", NO_PROXY }) !== undefined).toBe(isProxied);
});
