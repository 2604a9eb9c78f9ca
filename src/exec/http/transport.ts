import dns from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { VERSION } from "../../core/version.ts";
import { readBody } from "./body.ts";
import type { HttpRequest, HttpResponse } from "./client.ts";
import { explainFailure } from "./failures.ts";
import { proxyFor } from "./proxy.ts";
import { tlsOptions } from "./tls.ts";

type Guard = HttpRequest["isForbidden"];

export class UndiciTransport {
  readonly #settings: Settings;
  /** A connection serves only requests with the guard, proxy and certificates that it was opened with. */
  readonly #pools = new Map<Guard, Map<string, Dispatcher>>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    const { url, method, body = null, signal } = request;
    const proxy = proxyFor(url, this.#settings.env);
    const explain = (error: unknown): Error => (signal.aborted ? signal.reason : explainFailure(error, url, proxy));
    // A range of a compressed body cannot be unpacked.
    const encoding = request.headers.range ? "identity" : "gzip";
    try {
      const answer = await this.#dispatcher(request, proxy).request({
        origin: url.origin,
        path: url.pathname + url.search,
        headers: { "user-agent": `opsbelt/${VERSION}`, "accept-encoding": encoding, ...request.headers },
        ...{ method, body, signal },
      });
      const headers = Object.fromEntries(
        Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(", ")]),
      );
      const { bytes, cut } = await readBody(answer.body, headers, request);
      const response = { status: answer.statusCode, headers, body: bytes };
      return cut ? { ...response, cut: cut === "limit" ? cut : explain(cut) } : response;
    } catch (error) {
      throw explain(error);
    }
  }

  async addressesOf(url: URL): Promise<string[]> {
    const { hostname } = url;
    if (hostname.startsWith("[") || isIP(hostname) || proxyFor(url, this.#settings.env)) return [];
    return new Promise((resolve) =>
      dns.lookup(hostname, { all: true }, (error, found) => resolve(error ? [] : found.map(({ address }) => address))),
    );
  }

  async close(): Promise<void> {
    const dispatchers = [...this.#pools.values()].flatMap((pools) => [...pools.values()]);
    this.#pools.clear();
    await Promise.all(dispatchers.map((dispatcher) => dispatcher.destroy()));
  }

  #dispatcher({ tls = {}, isForbidden }: HttpRequest, proxy: URL | undefined): Dispatcher {
    const pools = this.#pools.get(isForbidden) ?? new Map<string, Dispatcher>();
    this.#pools.set(isForbidden, pools);
    const key = JSON.stringify([proxy, tls.ca_file, tls.cert_file, tls.key_file]);
    let dispatcher = pools.get(key);
    if (!dispatcher) {
      const secure = tlsOptions(tls, this.#settings);
      // Plain HTTP is forwarded, because many proxies tunnel only to port 443.
      dispatcher = proxy
        ? new ProxyAgent({
            uri: proxy.href,
            requestTls: secure,
            proxyTls: tlsOptions({}, this.#settings),
            proxyTunnel: false,
          })
        : new Agent({ connect: { ...secure, ...(isForbidden ? { lookup: guardedLookup(isForbidden) } : {}) } });
      pools.set(key, dispatcher);
    }
    return dispatcher;
  }
}

/** The addresses that are checked are the ones connected to, so a name cannot change its answer in between. */
function guardedLookup(isForbidden: NonNullable<Guard>): LookupFunction {
  return (hostname, options, done) =>
    dns.lookup(hostname, options, (error, found, family) => {
      const addresses = error ? [] : [found].flat().map((each) => (typeof each === "string" ? each : each.address));
      const forbidden = addresses.find(isForbidden);
      if (!forbidden) return done(error, found, family);
      const advice = "Nothing was sent. Repeat the call to ask for approval.";
      done(new OpsbeltError("invalid", `${hostname} resolves to the metadata address ${forbidden}. ${advice}`), "");
    });
}
