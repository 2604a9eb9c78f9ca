import type { Settings } from "../../config/settings.ts";
import type { Transport } from "./transport.ts";

/** Paths of PEM files, as the configuration writes them. */
export interface TlsFiles {
  ca_file?: string | undefined;
  cert_file?: string | undefined;
  key_file?: string | undefined;
}

export interface HttpRequest {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: string | undefined;
  tls?: TlsFiles | undefined;
  /** Asked about each address that the name resolves to, at the moment of connecting. Pass the same function each time. */
  isForbidden?: ((address: string) => boolean) | undefined;
  /** Counted after decompression. */
  maxBytes: number;
  /** The start of a body that is too long is of no use, so a declared length is enough to give up. */
  wholeOnly?: boolean;
  signal: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
  /** Why the body is not whole: it passed `maxBytes`, or this error broke it off. */
  cut?: "limit" | Error;
}

/** Single requests over kept-alive connections. It follows no redirect and repeats nothing. */
export class HttpClient {
  readonly #settings: Settings;
  #transport: Promise<Transport> | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Throws the signal's reason, or an `OpsbeltError` whose fault says whether the request may have arrived. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    return (await this.#open()).send(request);
  }

  /** What the URL's host resolves to. Nothing when the look-up fails, or is a proxy's to make. */
  async addressesOf(url: URL): Promise<string[]> {
    return (await this.#open()).addressesOf(url);
  }

  async close(): Promise<void> {
    await (await this.#transport)?.close();
  }

  #open(): Promise<Transport> {
    this.#transport ??= import("./transport.ts").then(({ Transport }) => new Transport(this.#settings));
    return this.#transport;
  }
}
