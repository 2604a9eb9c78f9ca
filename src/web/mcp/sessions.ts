import { randomUUID } from "node:crypto";
import type { RequestId } from "@modelcontextprotocol/server";
import { counted } from "../../core/text.ts";
import { createMcpServer } from "../../mcp/server.ts";
import type { Runtime } from "../../runtime/types.ts";
import { Refusal, type WebContext } from "../http.ts";
import { sparingChanges } from "./spare-changes.ts";
import { SessionTransport } from "./transport.ts";

const MAX_SESSIONS = 500;
/** A session keeps what its client said of itself. */
const MAX_INITIALIZE_CHARACTERS = 50_000;
/** Long, because some clients never start a new session by themselves. */
const IDLE_MS = 24 * 60 * 60 * 1000;

interface Session {
  transport: SessionTransport;
  /** Its requests that are being answered, and its event stream. */
  open: number;
  lastUse: number;
  ended: boolean;
}

interface Message {
  id?: RequestId;
  method?: unknown;
  params?: { requestId?: RequestId };
}

/** The messages of a body that the SDK has yet to validate. */
export function messagesIn(body: unknown): Message[] {
  return [body].flat().filter((message) => typeof message === "object" && message !== null);
}

/** The sessions of one caller's 2025 clients. */
export class Sessions {
  readonly #runtime: Runtime;
  readonly #sessions = new Map<string, Session>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async serve(context: WebContext, parsedBody: unknown): Promise<Response> {
    const messages = messagesIn(parsedBody);
    const begins = messages.some(({ method }) => method === "initialize");
    const session = begins ? await this.#begin(parsedBody) : this.#find(context.req.header("mcp-session-id"));
    const { outgoing } = context.env;
    const { transport } = session;
    const ids = messages.flatMap(({ id, method }) => (method === "tools/call" && id !== undefined ? id : []));
    const taken = ({ id, method }: Message): boolean =>
      Boolean(method) && id !== undefined && transport.unanswered.has(id);
    if (messages.some(taken) || new Set(ids).size < ids.length) {
      throw new Refusal(400, "A call with this id is still running. Give each request an id of its own.", -32_600);
    }
    const calls = ids.map((id) => transport.track(id));
    session.open++;
    outgoing.once("close", () => {
      for (const end of calls) end(!outgoing.writableFinished);
      session.open--;
      session.lastUse = Date.now();
    });

    const response = await transport.handleRequest(context.req.raw, { parsedBody });
    if (begins && !response.ok) this.#end(session);
    if (!response.ok) for (const id of ids) transport.unanswered.delete(id);
    for (const { method, params } of response.ok ? messages : []) {
      // A cancelled request gets no answer, and the SDK would hold its stream open for one.
      if (method === "notifications/cancelled" && params?.requestId !== undefined) {
        transport.closeSSEStream(params.requestId);
        transport.unanswered.delete(params.requestId);
      }
    }
    return response;
  }

  close(): void {
    for (const session of this.#sessions.values()) this.#end(session);
  }

  #find(id: string | undefined): Session {
    if (!id) throw new Refusal(400, 'Send "initialize" first, then its Mcp-Session-Id header with every request.');
    const session = this.#sessions.get(id);
    if (session && !hasLapsed(session)) return session;
    throw new Refusal(404, 'This session has ended, or is not yours. Send "initialize" to start another.', -32_001);
  }

  async #begin(body: unknown): Promise<Session> {
    if (JSON.stringify(body).length > MAX_INITIALIZE_CHARACTERS) {
      throw new Refusal(
        413,
        `"initialize" is too large: the limit is ${counted(MAX_INITIALIZE_CHARACTERS, "character")}.`,
      );
    }
    this.#makeRoom();
    const id = randomUUID();
    const forget = (): void => {
      session.ended = true;
      this.#sessions.delete(id);
    };
    const transport = new SessionTransport({ sessionIdGenerator: () => id });
    // The SDK calls this before it cancels the session's calls.
    transport.onclose = forget;
    const session: Session = { transport, open: 0, lastUse: Date.now(), ended: false };
    this.#sessions.set(id, session);
    await createMcpServer(sparingChanges(this.#runtime, () => session.ended)).connect(transport);
    return session;
  }

  /** Most clients leave without saying so. The session that has been idle longest makes way. */
  #makeRoom(): void {
    for (const session of this.#sessions.values()) if (hasLapsed(session)) this.#end(session);
    if (this.#sessions.size < MAX_SESSIONS) return;
    const [idlest] = [...this.#sessions.values()]
      .filter(({ open }) => open === 0)
      .sort((a, b) => a.lastUse - b.lastUse);
    if (!idlest) throw new Refusal(429, `A token may have ${MAX_SESSIONS} clients connected. Close some of them.`);
    this.#end(idlest);
  }

  #end({ transport }: Session): void {
    void transport.close();
  }
}

function hasLapsed({ open, lastUse }: Session): boolean {
  return open === 0 && Date.now() - lastUse > IDLE_MS;
}
