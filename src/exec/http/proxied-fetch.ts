import { ProxyAgent, fetch as undiciFetch } from "undici";

export function proxiedFetch(proxy: URL): typeof fetch {
  // Node's own types for `fetch` come from another version of undici.
  const dispatcher = new ProxyAgent({ uri: proxy.href, proxyTunnel: false }) as never;
  return (input, init) => (undiciFetch as unknown as typeof fetch)(input, { ...init, redirect: "manual", dispatcher });
}
