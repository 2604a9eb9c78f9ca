import { setTimeout as sleep } from "node:timers/promises";
import { serviceHeaders } from "../../config/service-headers.ts";
import type { Settings } from "../../config/settings.ts";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import type { HttpClient, HttpRequest, HttpResponse } from "../../exec/http/client.ts";
import { encodeRequest } from "./endpoint.ts";
import { refusalOf, waitAskedFor } from "./refusals.ts";
import { malformed, parseReply } from "./reply.ts";
import type { Endpoint, Request, Vendor } from "./types.ts";

const MAX_MEGABYTES = 64;
const ATTEMPTS = 3;
const FIRST_WAIT_MS = 100;
const ASIDE_MS = 3_000;

export interface Line {
  settings: Settings;
  http: HttpClient;
  signal: AbortSignal;
  /** No wait is begun that would end after this. At 0, nothing is repeated. */
  deadline: number;
  /** The call may change something. */
  change?: boolean;
  /** Contact with the service has not been approved yet. */
  isClosed?: boolean;
  isForbidden?: HttpRequest["isForbidden"];
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
  /** Absent for a 204. */
  json: unknown;
}

/** One call's requests to one service: credentials, retries, errors and paging, the same for every vendor. */
export class Api {
  readonly notes: string[] = [];
  /** The replies that the answer is made from. */
  readonly replies: Reply[] = [];
  readonly #vendor: Vendor;
  readonly #endpoint: Endpoint;
  readonly #line: Line;

  constructor(vendor: Vendor, endpoint: Endpoint, line: Line) {
    this.#vendor = vendor;
    this.#endpoint = endpoint;
    this.#line = line;
  }

  get signal(): AbortSignal {
    return this.#line.signal;
  }

  note(...sentences: string[]): void {
    for (const sentence of sentences) if (!this.notes.includes(sentence)) this.notes.push(sentence);
  }

  /** The reply's JSON, which becomes part of the result. */
  async send(request: Request): Promise<unknown> {
    const reply = await this.exchange(request);
    this.replies.push(reply);
    return reply.json;
  }

  /** A reply that is no part of the result. Throws `Refusal` when the service says no. */
  async exchange(request: Request): Promise<Reply> {
    const wire = encodeRequest(this.#vendor, this.#endpoint.service, request);
    const isWrite = this.#line.change === true && wire.method !== "GET" && !request.onlyReads;
    for (let attempt = 1; ; attempt++) {
      const response = await this.#transmit(wire).catch((error) => {
        // A kept-alive connection may have been closed just as it was used.
        if (isWrite || attempt > 1 || !(error instanceof OpsbeltError && error.fault === "lost")) throw error;
      });
      if (!response) continue;
      const { status, headers } = response;
      const text = this.#textOf(response);
      const reply = { status, headers, text, json: parseReply(text, this.#vendor.longIntegers) };
      const refusal = refusalOf(reply, this.#vendor, this.#endpoint);
      if (!refusal && (status === 204 || (typeof reply.json === "object" && reply.json !== null))) return reply;
      if (!refusal) throw malformed(`it is ${headers["content-type"] ?? "of no type"}, and not whole JSON`);

      const wait = waitAskedFor(reply) ?? FIRST_WAIT_MS * 3 ** (attempt - 1);
      const isPassing = this.#vendor.isPassing?.(status, reply.json) ?? (status === 502 || status === 503);
      const mayRepeat = status === 429 || (isPassing && !isWrite);
      if (!mayRepeat || attempt >= ATTEMPTS || Date.now() + wait > this.#line.deadline - 1_000) throw refusal;
      await sleep(wait, undefined, { signal: this.signal });
    }
  }

  /** Gathers pages up to a limit. When a later page fails, the earlier ones are the answer, marked as partial. */
  async collect<Item, Cursor = string>(
    limit: number,
    page: (cursor: Cursor | undefined, wanted: number) => Promise<{ items: Item[]; next?: Cursor | undefined }>,
  ): Promise<{ items: Item[]; more: boolean; next?: Cursor | undefined }> {
    let { items, next } = await page(undefined, limit);
    const seen = new Set<Cursor>();
    while (next && items.length < limit) {
      try {
        if (seen.has(next)) throw new Error("The service keeps naming the same page.");
        seen.add(next);
        const further = await page(next, limit - items.length);
        items = items.concat(further.items);
        next = further.next;
      } catch (error) {
        this.note(`Partial: only the first ${items.length} came, because the next page failed. ${messageOf(error)}`);
        return { items, more: false, next };
      }
    }
    return { items: items.slice(0, limit), more: Boolean(next) || items.length > limit, next };
  }

  /** A brief read for a hint or a preview. It gives nothing when it fails, or may not be made. */
  async aside<Value>(read: (api: Api) => Promise<Value>): Promise<Value | undefined> {
    if (this.#line.isClosed) return undefined;
    const brief = new AbortController();
    const timer = setTimeout(() => brief.abort(), ASIDE_MS);
    const api = this.with({ signal: AbortSignal.any([this.signal, brief.signal]), deadline: 0, change: false });
    return read(api)
      .catch(() => undefined)
      .finally(() => clearTimeout(timer));
  }

  /** The same service under other limits, with notes and replies of its own. */
  with(line: Partial<Line>): Api {
    return new Api(this.#vendor, this.#endpoint, { ...this.#line, ...line });
  }

  async #transmit({ url, headers, ...rest }: ReturnType<typeof encodeRequest>): Promise<HttpResponse> {
    const { http, settings, signal, isForbidden } = this.#line;
    const { service } = this.#endpoint;
    const [firstType = service.type] = this.#vendor.prefersFirstType ? this.#vendor.types : [];
    return http.send({
      ...rest,
      url: new URL(url),
      headers: {
        accept: "application/json",
        ...headers,
        ...serviceHeaders({ ...service, type: firstType }, settings.env),
      },
      ...{ tls: service, maxBytes: MAX_MEGABYTES * 2 ** 20, wholeOnly: true, isForbidden, signal },
    });
  }

  #textOf({ body, cut }: HttpResponse): string {
    if (cut instanceof Error) throw cut;
    if (!cut) return body.toString().replace(/^\ufeff/, "");
    const advice = "Ask for less: aggregate, filter, shorten the range or lower the limit.";
    throw new OpsbeltError("lost", `The reply is larger than ${MAX_MEGABYTES} MB, so it was not read. ${advice}`);
  }
}
