import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

/** An answer other than 200 with JSON. */
export class Raw {
  constructor(
    public status,
    public body: unknown = "",
    public headers = {},
  ) {}
}

/** A loopback server for one test. `answer` returns JSON, a `Raw`, or nothing when it has used the response itself. */
export async function serve(answer, { tls = undefined } = {}) {
  const seen = [];
  let connections = 0;
  async function handle(incoming, response) {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const url = new URL(incoming.url, "http://stand-in");
    const type = incoming.headers["content-type"] ?? "";
    const request = {
      method: incoming.method,
      target: incoming.url,
      path: url.pathname,
      params: url.searchParams,
      query: Object.fromEntries(url.searchParams),
      headers: incoming.headers,
      text,
      json: type.includes("json") && text ? JSON.parse(text) : undefined,
      form: type.includes("urlencoded") ? Object.fromEntries(new URLSearchParams(text)) : undefined,
    };
    seen.push(request);
    const given = await answer(request, response);
    if (given === undefined) return;
    const { status, body, headers } = given instanceof Raw ? given : new Raw(200, given);
    const isJson = typeof body !== "string" && !Buffer.isBuffer(body);
    response.writeHead(status, { "content-type": isJson ? "application/json" : "text/plain", ...headers });
    response.end(isJson ? JSON.stringify(body) : body);
  }
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  const sockets = new Set();
  server.on("connection", (socket) => {
    connections++;
    sockets.add(socket);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, port, seen, server, connections: () => connections };
}

/** A proxy that answers plain requests itself, and leads every tunnel to one loopback port. Nothing gets past it. */
export async function serveProxy(answer, tunnelPort = undefined) {
  const proxy = await serve(answer);
  const tunnels = [];
  proxy.server.on("connect", (request, client) => {
    tunnels.push(request);
    if (!tunnelPort) return client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const upstream = connect(tunnelPort, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  return { ...proxy, tunnels };
}

/** The address of a port that nothing listens on. */
export async function closedUrl() {
  const { url, server } = await serve(() => ({}));
  await new Promise((resolve) => server.close(resolve));
  return url;
}
