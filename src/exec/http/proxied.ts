import { ProxyAgent, fetch as undiciFetch } from "undici";
import { CONNECT_MS, type Route, SILENCE_MS } from "./route.ts";
import type { TlsOptions } from "./tls.ts";

export function proxiedRoute(proxy: URL, requestTls: TlsOptions, proxyTls: TlsOptions): Route {
  const agent = agentFor(proxy, { requestTls, proxyTls });
  return {
    async open({ url, method, headers, body = null, signal }) {
      const path = url.pathname + url.search;
      const answer = await agent.request({ origin: url.origin, path, method, headers, body, signal });
      return { status: answer.statusCode, headers: answer.headers, body: answer.body };
    },
    close: () => agent.destroy(),
  };
}

export function proxiedFetch(proxy: URL): typeof fetch {
  // Node's own types for `fetch` come from another version of undici.
  const dispatcher = agentFor(proxy) as never;
  return (input, init) => (undiciFetch as unknown as typeof fetch)(input, { ...init, redirect: "manual", dispatcher });
}

function agentFor(proxy: URL, tls: { requestTls?: TlsOptions; proxyTls?: TlsOptions } = {}): ProxyAgent {
  const limits = { connectTimeout: CONNECT_MS, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS };
  // Plain HTTP is forwarded, because many proxies tunnel only to port 443.
  return new ProxyAgent({ uri: proxy.href, proxyTunnel: false, ...limits, ...tls });
}
