import dns from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { VERSION } from "../../core/version.ts";
import { readBody } from "./body.ts";
import type { HttpRequest, HttpResponse } from "./client.ts";
import { DirectRoute } from "./direct.ts";
import { explainFailure } from "./failures.ts";
import { proxyFor } from "./proxy.ts";
import type { Route } from "./route.ts";
import { tlsOptions } from "./tls.ts";

type Guard = HttpRequest["isForbidden"];

export class Transport {
  readonly #settings: Settings;
  /** A connection serves only requests with the guard, proxy and certificates that it was opened with. */
  readonly #routes = new Map<Guard, Map<string, Route>>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    const { url, signal } = request;
    const proxy = proxyFor(url, this.#settings.env);
    const explain = (error: unknown): Error => (signal.aborted ? signal.reason : explainFailure(error, url, proxy));
    // A range of a compressed body cannot be unpacked.
    const encoding = request.headers.range ? "identity" : "gzip";
    try {
      const answer = await (await this.#routeFor(request, proxy)).open({
        ...request,
        headers: { "user-agent": `opsbelt/${VERSION}`, "accept-encoding": encoding, ...request.headers },
      });
      const headers = Object.fromEntries(
        Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(", ")]),
      );
      const { bytes, cut } = await readBody(answer.body, headers, request);
      const response = { status: answer.status, headers, body: bytes };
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
    const routes = [...this.#routes.values()].flatMap((byKey) => [...byKey.values()]);
    this.#routes.clear();
    await Promise.all(routes.map((route) => route.close()));
  }

  async #routeFor({ tls = {}, isForbidden }: HttpRequest, proxy: URL | undefined): Promise<Route> {
    const proxied = proxy && (await import("./proxied.ts"));
    const byKey = this.#routes.getOrInsert(isForbidden, new Map());
    return byKey.getOrInsertComputed(JSON.stringify([proxy, tls.ca_file, tls.cert_file, tls.key_file]), () => {
      const secure = tlsOptions(tls, this.#settings);
      if (proxied) return proxied.proxiedRoute(proxy, secure, tlsOptions({}, this.#settings));
      return new DirectRoute({ ...secure, ...(isForbidden ? { lookup: guardedLookup(isForbidden) } : {}) });
    });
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
