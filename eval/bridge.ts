import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../src/core/errors.ts";
import { fetchFor } from "../src/exec/http/sdk-fetch.ts";

// The lab has no route out, but it shares this machine's files. So a model is reached through a socket file.

/** Headers about one hop's connection or encoding. */
const PER_HOP = /^(host|connection|keep-alive|(accept|content|transfer)-encoding|content-length)$/;

/** Outside the lab: passes requests on the socket to the model's origin, and to nowhere else. */
export async function openBridge(socket: string, baseUrl: string): Promise<void> {
  const send = await fetchFor(baseUrl, process.env);
  const passing = (headers: Iterable<[string, unknown]>): Record<string, string> =>
    Object.fromEntries([...headers].flatMap(([name, value]) => (PER_HOP.test(name) ? [] : [[name, String(value)]])));

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.url?.startsWith("/")) throw new Error("not a path");
    const left = new AbortController();
    response.once("close", () => left.abort());
    const reply = await send(new URL(baseUrl).origin + request.url, {
      method: "POST",
      headers: passing(Object.entries(request.headers)),
      body: await buffer(request),
      signal: left.signal,
    });
    response.writeHead(reply.status, passing(reply.headers));
    await pipeline(reply.body ?? [], response);
  }

  const server = createHttpServer((request, response) => {
    forward(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`${baseUrl} cannot be reached: ${messageOf(error.cause ?? error)}`);
    });
  });
  await once(server.listen(socket).unref(), "listening");
  chmodSync(socket, 0o600);
}

/** Inside the lab: a loopback address that stands for the model's. */
export async function crossBridge(socket: string, baseUrl: string): Promise<string> {
  const server = createServer((inside) => {
    pipeline(inside.unref(), connect(socket).unref(), inside).catch(() => {});
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${new URL(baseUrl).pathname}`;
}
