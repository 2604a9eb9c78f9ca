import { createMcpHandler, isLegacyRequest, type McpHttpHandler } from "@modelcontextprotocol/server";
import { createMcpServer } from "../../mcp/server.ts";
import type { Runtime } from "../../runtime/types.ts";
import { bearerOf, fingerprint } from "../access/tokens.ts";
import { MEGABYTE, Refusal, readJson, type WebContext } from "../http.ts";
import type { Caller } from "./callers.ts";
import { messagesIn, Sessions } from "./sessions.ts";

const MAX_BODY_BYTES = 16 * MEGABYTE;
const MAX_CALLS_AT_ONCE = 200;

/** `/mcp`. Each token has a desk of its own, so no session or limit is shared between callers. */
export class McpEndpoint {
  readonly #desks: Map<string, Desk>;

  constructor(callers: Caller[]) {
    this.#desks = new Map(callers.map((caller) => [caller.fingerprint, new Desk(caller.runtime)]));
  }

  handle(context: WebContext): Promise<Response> {
    const desk = this.#desks.get(fingerprint(bearerOf(context)));
    if (desk) return desk.serve(context);
    throw new Refusal(
      401,
      this.#desks.size > 0
        ? 'Send a valid MCP token in the Authorization header, after the word "Bearer".'
        : "MCP is off. Start opsbelt serve with OPSBELT_MCP_TOKEN set, or with serve.tokens in its configuration.",
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.#desks.values()].map((desk) => desk.close()));
  }
}

/** Serves one caller, in either era of the protocol. */
class Desk {
  readonly #modern: McpHttpHandler;
  /** The SDK's own fallback for 2025 clients is stateless, and so loses elicitation and cancellation. */
  readonly #sessions: Sessions;
  #calls = 0;

  constructor(runtime: Runtime) {
    const counted: Runtime = {
      ...runtime,
      call: (tool, args, options) => {
        this.#calls++;
        return runtime.call(tool, args, options).finally(() => this.#calls--);
      },
    };
    this.#modern = createMcpHandler(() => createMcpServer(counted), { legacy: "reject" });
    this.#sessions = new Sessions(counted);
  }

  async serve(context: WebContext): Promise<Response> {
    const request = context.req.raw;
    const parsedBody = request.method === "POST" ? await readJson(context, MAX_BODY_BYTES) : undefined;
    // Only calls count: a caller at its limit must still be able to cancel, and to answer a question.
    const calls = messagesIn(parsedBody).filter(({ method }) => method === "tools/call").length;
    if (calls > 0 && this.#calls + calls > MAX_CALLS_AT_ONCE) {
      throw new Refusal(429, `A token may have ${MAX_CALLS_AT_ONCE} calls running at once. Wait for some to end.`);
    }
    return (await isLegacyRequest(request, parsedBody))
      ? this.#sessions.serve(context, parsedBody)
      : this.#modern.fetch(request, { parsedBody });
  }

  async close(): Promise<void> {
    await Promise.all([this.#modern.close(), this.#sessions.close()]);
  }
}
