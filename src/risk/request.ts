import type { Risk } from "../core/risk.ts";
import type { Finding } from "./finding.ts";
import { classifyHost, type HostClass } from "./network.ts";
import { read } from "./paths/read.ts";
import { brief, display, isLiteral, NAME, NUMBER, ONE, replaceMarkers, STAR } from "./value.ts";

interface Request {
  method: string;
  url: string;
  headers: string[];
  /** Whatever else is sent: query fields, a body, a user name. */
  data: string[];
  addresses?: string[] | undefined;
  meaning?: { risk: Risk; reason: string } | undefined;
}

const URL_PIECES = /^(?:([a-z][a-z\d+.-]*):\/{1,3})?([^/?#]*)(.*)$/is;
const METHOD_OVERRIDE = /^x-(http-)?method(-override)?\s*:/i;
const CREDENTIAL_PATH =
  /\/(actuator\/(env|heapdump|configprops)|v1\/(secret|kv)\/|api\/v1\/(namespaces\/[^/]+\/)?secrets|latest\/(meta-data|user-data|api\/token)|computeMetadata\/|\.env$|\.git\/config$)/;
/** A GET is meant only to read, but an address that ends in one of these says otherwise. */
const ACTION_PATH =
  /\/(shutdown|restart|reboot|quitquitquit|delete|destroy|purge|flush(all)?|_flush|reset|drain|kill|delete_series|force_merge)\/?(\?|$)|[?&](_method|action|cmd|op)=(delete|post|put|restart|stop|shutdown|purge|flush|reset)\b|[?&](q|query)=(drop|delete|truncate|alter|insert|kill)(\s|\+|%20)/i;

/** The rules for one HTTP request, whether a tool, curl or wget sends it. */
export function gradeRequest(finding: Finding, request: Request): void {
  const [, scheme = "http", authority = "", path = ""] = URL_PIECES.exec(request.url.trim()) ?? [];
  const method = request.method.toUpperCase();
  if (/^file$/i.test(scheme)) {
    read(finding, decodePath(`/${authority === "localhost" ? "" : authority}${path}`));
    if (method !== "GET" && method !== "HEAD") finding.note("high", `writes to ${brief(request.url)}`);
    return;
  }
  if (!/^https?$/i.test(scheme)) finding.note("high", `speaks ${brief(scheme)}, in which a request can change things`);
  // Clients disagree on whether a backslash ends the host name.
  if (authority.includes("\\")) finding.note("high", "has a backslash in its host name, so its destination is unclear");

  const host = authority.slice(authority.lastIndexOf("@") + 1);
  const kind = contact(finding, host, scheme.toLowerCase());
  if (kind === undefined) finding.note("high", "sends a request to an address that is known only when it runs");
  if (kind === "metadata" || request.addresses?.some((address) => classifyHost(address) === "metadata")) {
    finding.reveals("asks the cloud metadata service, which hands out credentials");
  }
  if (kind === "public" && [request.url, ...request.headers, ...request.data].some(holdsLocalData)) {
    finding.note("high", `sends data from this machine to ${brief(host)}`);
  }

  if (request.meaning) finding.note(request.meaning.risk, request.meaning.reason);
  else if (method !== "GET" && method !== "HEAD") {
    finding.note("high", `sends a ${brief(method)} request to ${brief(host)}, which can change things there`);
  } else if (request.headers.some((header) => METHOD_OVERRIDE.test(header))) {
    finding.note("high", "has a header that turns the request into another method");
  } else if (CREDENTIAL_PATH.test(path)) finding.reveals(`fetches ${brief(path)}, which usually holds credentials`);
  else if (ACTION_PATH.test(path)) finding.note("high", `requests ${brief(path)}, which looks like an action`);
  else finding.note("safe", `only fetches from ${brief(host)}`);
}

/** Notes that `address`, a host with an optional port, is contacted. Returns its class, if that can be told. */
export function contact(finding: Finding, address: string, scheme: string): HostClass | undefined {
  const host = /^\[.*\]|^[^:]*(?=:[^:]*$)/.exec(address)?.[0] ?? address;
  if (host === NAME) return "private";
  const numbered = /^(10|127|192\.168)\.[\d.\ufdd7]+$/.test(host) || /^[a-z][\w.\ufdd7-]*$/i.test(host);
  const known = numbered ? host.replaceAll(NUMBER, "1") : host;
  if (!isLiteral(known)) {
    const suffix = /[\ufdd0-\ufdef][\w-]*(\.[\w.-]*[a-z])\.?$/i.exec(host)?.[1];
    if (suffix && classifyHost(`x${suffix}`) === "public") {
      finding.note("high", `puts data from this machine into a host name under ${suffix.slice(1)}`);
    }
    return undefined;
  }
  const kind = classifyHost(known);
  if (kind === "public") {
    const bracketed = host === address && host.includes(":") && !host.startsWith("[") ? `[${host}]` : address;
    const url = URL.parse(`${scheme}://${replaceMarkers(bracketed, "0").toLowerCase()}`);
    finding.reaches("origin", `${scheme}://${url?.host ?? display(address)}`);
  }
  return kind;
}

function holdsLocalData(text: string): boolean {
  return !isLiteral(text.replaceAll(NUMBER, "").replaceAll(ONE, "").replaceAll(STAR, ""));
}

function decodePath(path: string): string {
  return path
    .replace(/[?#].*/s, "")
    .replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}
