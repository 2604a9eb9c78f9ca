import { isIP } from "node:net";
import { hostname } from "node:os";
import type { MiddlewareHandler } from "hono";
import { clip } from "../../core/text.ts";
import { Refusal, type WebEnv } from "../http.ts";

const CONTENT_POLICY = [
  "default-src 'none'",
  ...["script-src", "style-src", "img-src", "font-src", "connect-src"].map((kind) => `${kind} 'self'`),
  ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map((kind) => `${kind} 'none'`),
  "require-trusted-types-for 'script'",
].join("; ");

const HEADERS = new Map([
  ["Content-Security-Policy", CONTENT_POLICY],
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  // Under "no-referrer" a browser may send the page's own requests with the origin "null".
  ["Referrer-Policy", "same-origin"],
  ["X-Content-Type-Options", "nosniff"],
  ["Cache-Control", "no-store"],
]);

interface Reach {
  /** What the server was told to listen on. */
  host: string;
  exposed: boolean;
  origins: URL[];
}

/** Turns away DNS rebinding and other sites' pages, and sets the headers that keep text from becoming code. */
export function guard({ host, exposed, origins }: Reach): MiddlewareHandler<WebEnv> {
  const own = ["localhost", "127.0.0.1", "[::1]", host, ...(exposed ? [hostname()] : [])];
  const names = new Set([...own, ...origins.map((origin) => origin.hostname)].map((name) => name.toLowerCase()));
  // Rebinding needs a name, so a bare address is safe. Ports are not compared: tunnels and containers change them.
  const isKnown = (name: string): boolean => names.has(name) || (exposed && isIP(name.replace(/^\[|\]$/g, "")) > 0);

  return (context, next) => {
    const { incoming, outgoing } = context.env;
    outgoing.setHeaders(HEADERS);
    const { host: asked = "", origin, "sec-fetch-site": site, "sec-fetch-dest": destination } = incoming.headers;
    if (!isKnown(asked.toLowerCase().replace(/:\d+$/, ""))) {
      throw new Refusal(403, `"${clip(asked, 100)}" is not a name of this server. If it is, add it to serve.origins.`);
    }
    const isOwnOrigin = origin === `http://${asked}` || origins.some((known) => known.origin === origin);
    const opensThePage = context.req.path === "/" && context.req.method === "GET" && destination === "document";
    const isOwnSite = site === undefined || site === "same-origin" || site === "none" || opensThePage;
    if ((origin !== undefined && !isOwnOrigin) || !isOwnSite) {
      throw new Refusal(
        403,
        "Requests from other sites are refused. Behind a proxy, add its address to serve.origins.",
      );
    }
    return next();
  };
}
