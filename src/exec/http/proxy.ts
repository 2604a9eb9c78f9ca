import { BlockList, isIP } from "node:net";
import { OpsbeltError } from "../../core/errors.ts";
import type { Env } from "../../core/process.ts";

/** The proxy that the usual variables name for a URL, if any. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const scheme = url.protocol.slice(0, -1);
  const variable = [`${scheme}_proxy`, "all_proxy"]
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env[name]);
  if (!variable) return undefined;
  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (exceptions.some((entry) => entry && covers(entry, url))) return undefined;
  const value = env[variable]?.trim() ?? "";
  const proxy = URL.parse(value.includes("://") ? value.replace(/^socks5h:/, "socks5:") : `http://${value}`);
  if (proxy && /^(https?|socks5):$/.test(proxy.protocol)) return proxy;
  throw new OpsbeltError("invalid", `${variable} is not a proxy's address. Write it as http://host:port.`);
}

/** An entry is `*`, a domain with its subdomains, an address or a CIDR range, with or without a port. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits !== undefined) {
    const version = isIP(network);
    if (version === 0 || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false;
    const family = version === 4 ? "ipv4" : "ipv6";
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = name.replace(/^\*?\./, "");
  return name === "*" || host === domain || host.endsWith(`.${domain}`);
}
