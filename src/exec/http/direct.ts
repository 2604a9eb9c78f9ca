import { Agent, type ClientRequest, type IncomingMessage, request as sendRequest } from "node:http";
import { Agent as TlsAgent } from "node:https";
import type { LookupFunction } from "node:net";
import { type Answer, CONNECT_MS, type Outgoing, type Route, SILENCE_MS } from "./route.ts";
import type { TlsOptions } from "./tls.ts";

/** Under the 5 s after which many servers close a connection, so that none is used as it closes. */
const IDLE_MS = 4_000;

/** Node's own client. Its parser is built in, whereas undici's has to be compiled in every new process. */
export class DirectRoute implements Route {
  readonly #plain: Agent;
  readonly #secure: Agent;

  constructor(connection: TlsOptions & { lookup?: LookupFunction }) {
    const options = { ...connection, keepAlive: true, timeout: IDLE_MS };
    this.#plain = new Agent(options);
    this.#secure = new TlsAgent(options);
  }

  open({ url, method, headers, body, signal }: Outgoing): Promise<Answer> {
    const isSecure = url.protocol === "https:";
    const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    const agent = isSecure ? this.#secure : this.#plain;
    return new Promise((resolve, reject) => {
      const request = sendRequest(url, { method, headers: { ...headers, ...length }, agent, signal });
      let response: IncomingMessage | undefined;
      request.on("response", (incoming) => {
        response = incoming;
        resolve({ status: incoming.statusCode ?? 0, headers: incoming.headersDistinct, body: incoming });
      });
      request.on("error", reject);
      // A server that switches protocols unasked gives neither a response nor an error.
      request.on("close", () => response ?? reject(new Error("the server hung up")));
      request.setTimeout(SILENCE_MS, () => (response ?? request).destroy(timeoutError("SILENCE", SILENCE_MS)));
      limitConnecting(request, isSecure ? "secureConnect" : "connect");
      request.end(body);
    });
  }

  async close(): Promise<void> {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}

function limitConnecting(request: ClientRequest, connected: string): void {
  if (request.reusedSocket) return;
  const timer = setTimeout(() => request.destroy(timeoutError("CONNECT", CONNECT_MS)), CONNECT_MS);
  const stop = (): void => clearTimeout(timer);
  request.on("close", stop).on("socket", (socket) => {
    // Until it is connected, the socket would time out as an idle one does.
    socket.setTimeout(0);
    socket.once(connected, stop);
  });
}

function timeoutError(phase: string, milliseconds: number): Error {
  return Object.assign(new Error(`no answer within ${milliseconds / 1000} s`), { code: `${phase}_TIMEOUT` });
}
