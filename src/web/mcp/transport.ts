import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

const CONNECTION_CLOSED = { code: -32_000, message: "The client has gone." };

/**
 * For a 2025 client, a dropped connection cancels nothing. But a question put on it can no longer be seen, and its call
 * must not go on waiting for a yes from elsewhere and then run for nobody. This transport fails such questions.
 */
export class SessionTransport extends WebStandardStreamableHTTPServerTransport {
  /** The client's requests that are still connected, each with the questions that were put on it. */
  readonly #connected = new Map<RequestId, RequestId[]>();
  /** Those that have yet to be answered, connected or not. An answer finds its request by the id alone. */
  readonly unanswered = new Set<RequestId>();

  /** Notes a request's arrival. Gives what to call when its connection ends. */
  track(id: RequestId): (dropped: boolean) => void {
    const questions: RequestId[] = [];
    this.#connected.set(id, questions);
    this.unanswered.add(id);
    return (dropped) => {
      if (this.#connected.get(id) === questions) this.#connected.delete(id);
      if (dropped) for (const question of questions) this.#fail(question);
    };
  }

  override async send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    if (options?.relatedRequestId !== undefined && isJSONRPCRequest(message)) {
      const questions = this.#connected.get(options.relatedRequestId);
      if (!questions) return this.#fail(message.id);
      questions.push(message.id);
    }
    if (!("method" in message) && message.id !== undefined) this.unanswered.delete(message.id);
    return super.send(message, options);
  }

  #fail(id: RequestId): void {
    this.onmessage?.({ jsonrpc: "2.0", id, error: CONNECTION_CLOSED });
  }
}
