import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV4CallOptions, LanguageModelV4Prompt } from "@ai-sdk/provider";
import { OpsbeltError } from "../../core/errors.ts";
import type { Runtime, ToolInfo } from "../../runtime/types.ts";
import type { AgentEvent } from "../events.ts";
import type { ModelChoice } from "./choice.ts";
import { type Connection, connect } from "./connect.ts";
import { classify, NotAStream } from "./failure.ts";
import { type ModelReply, readReply } from "./reply.ts";

export interface ModelRequest {
  /** Asked for again at each try. */
  prompt(): LanguageModelV4Prompt;
  /** Makes the prompt smaller, after the model refused its size. False when it cannot. */
  squeeze(): boolean;
  tools: ToolInfo[];
  mayCall: boolean;
  signal: AbortSignal;
  emit(event: AgentEvent): void;
}

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 120_000;

export async function openModel(choice: ModelChoice, runtime: Runtime): Promise<Model> {
  return new Model(choice, await connect(choice, runtime.settings.env), runtime);
}

/** One model, whichever provider serves it. */
export class Model {
  readonly name: string;
  readonly #choice: ModelChoice;
  readonly #connection: Connection;
  readonly #runtime: Runtime;
  #hasAnswered = false;

  constructor(choice: ModelChoice, connection: Connection, runtime: Runtime) {
    this.name = choice.name;
    this.#choice = choice;
    this.#connection = connection;
    this.#runtime = runtime;
  }

  /** One whole reply, tried again as needed. Calls run only from a whole reply, so no retry can run one twice. */
  async reply(request: ModelRequest, retries = this.#runtime.settings.agent.retries): Promise<ModelReply> {
    const { signal, emit } = request;
    for (let attempt = 1; ; attempt++) {
      try {
        const reply = await this.#try(request);
        this.#hasAnswered = true;
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const redact = (text: string): string => this.#runtime.output.redactor.text(text);
        const { kind, fault, reason, fix, waitMs } = classify(error, this.#choice, redact);
        const backoff = Math.min(FIRST_WAIT_MS * 3 ** (attempt - 1), 30_000) * (1 + Math.random() / 4);
        const delay = kind === "overflow" ? 0 : Math.round(waitMs ?? backoff);
        // A server that was there may be restarting. Of one that never was, a person wants to hear at once.
        const mayPass = kind === "passing" || (kind === "absent" && this.#hasAnswered);
        const worthRetrying = kind === "overflow" ? request.squeeze() : mayPass && attempt <= retries;
        if (!worthRetrying || delay > LONGEST_WAIT_MS) {
          throw new OpsbeltError(fault, `${this.name} failed. ${reason}. ${fix}`);
        }
        emit({ type: "retry", attempt, delay_ms: delay, reason });
        await sleep(delay, undefined, { signal });
      }
    }
  }

  async #try({ prompt, tools, mayCall, signal, emit }: ModelRequest): Promise<ModelReply> {
    signal.throwIfAborted();
    const seconds = this.#runtime.settings.agent.timeout_seconds;
    const request = new AbortController();
    const abort = (): void => request.abort(signal.reason);
    const silence = setTimeout(() => request.abort(new Error(`No word from it for ${seconds} s`)), seconds * 1000);
    signal.addEventListener("abort", abort);
    let contentType = "";
    try {
      const { stream, response } = await this.#connection.model.doStream({
        ...this.#connection.options,
        ...this.#offer(tools, mayCall),
        prompt: prompt(),
        abortSignal: request.signal,
      });
      contentType = response?.headers?.["content-type"] ?? "";
      const onText = (text: string): void => emit({ type: "text", text });
      return await readReply(stream, { onText, onActivity: () => silence.refresh() });
    } catch (error) {
      const wrongKind = /^(text\/html|application\/json)/.exec(contentType)?.[0];
      throw request.signal.reason ?? (wrongKind ? new NotAStream(`It sent ${wrongKind}, not a stream`) : error);
    } finally {
      clearTimeout(silence);
      signal.removeEventListener("abort", abort);
    }
  }

  #offer(tools: ToolInfo[], mayCall: boolean): Pick<LanguageModelV4CallOptions, "tools" | "toolChoice"> {
    if (tools.length === 0 || (!mayCall && !this.#connection.obeysToolChoice)) return {};
    return {
      tools: tools.map(({ name, description, inputSchema }) => ({
        type: "function",
        name,
        description,
        inputSchema: inputSchema as object,
      })),
      ...(mayCall ? {} : { toolChoice: { type: "none" } }),
    };
  }
}
