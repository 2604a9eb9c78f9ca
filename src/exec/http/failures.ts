import { codeOf, messageOf, OpsbeltError } from "../../core/errors.ts";
import type { Fault } from "../../core/result.ts";

/** By an error's code and message. `unreachable` and `invalid` are used only where nothing can have been sent. */
const CAUSES: [RegExp, Fault, string][] = [
  [
    /^(ENOTFOUND|EAI_)/,
    "unreachable",
    "The name does not resolve. Check its spelling, the VPN and the proxy variables.",
  ],
  [/^ECONNREFUSED/, "unreachable", "The connection was refused. Check the port, and that the server is running."],
  [
    /^\w*CONNECT_TIMEOUT|^\w+ connect E/,
    "unreachable",
    "No connection could be made. Check the route and the firewall, or set HTTPS_PROXY.",
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET)/,
    "unreachable",
    "Its certificate is out of date. Renew it, or check this machine's clock.",
  ],
  [
    /ALTNAME|does not match certificate/,
    "unreachable",
    "Its certificate is for another name. Use that name in the URL.",
  ],
  [
    /ALERT_(CERTIFICATE|BAD_CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
    "unreachable",
    "The server refused the TLS handshake. If it wants a client certificate, set the service's cert_file and key_file.",
  ],
  [
    /^\w*(SELF_SIGNED|UNABLE_TO_(GET|VERIFY)|CERT_)/,
    "unreachable",
    "Its certificate is not trusted. Name its CA in the service's ca_file, or in SSL_CERT_FILE.",
  ],
  [/wrong.version.number|packet.length.too.long/i, "unreachable", "That port does not speak TLS. Try http://."],
  [/before secure TLS connection/, "unreachable", "The server hung up during the TLS handshake."],
  [/Proxy (response|Authentication)|^UND_ERR_PRX/, "unreachable", "The proxy refused. Check its login, or NO_PROXY."],
  [/^UND_ERR_(INVALID_ARG|NOT_SUPPORTED)|^ERR_INVALID_CHAR/, "invalid", "Correct the headers or the credential."],
  [/^\w*(SILENCE|HEADERS|BODY)_TIMEOUT/, "timeout", "The server fell silent. It may have acted on the request."],
  [/^(Z_|ERR__ERROR)/, "lost", "The reply's compression is broken."],
  [/^HPE_|does not match the HTTP/, "lost", "The reply is not HTTP. Check the port, or try https://."],
];
const BROKEN = "The connection broke. The server may have acted on the request.";

export function explainFailure(error: unknown, url: URL, proxy: URL | undefined): OpsbeltError {
  if (error instanceof OpsbeltError) return error;
  // A name with several addresses fails once for each.
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  const reason = (cause as { reason?: unknown } | undefined)?.reason;
  const detail = (typeof reason === "string" ? reason : messageOf(cause)).trim().replace(/\.$/, "");
  const signature = `${codeOf(cause) ?? "ERROR"} ${messageOf(cause)}`;
  const [, fault = "lost", advice = BROKEN] = CAUSES.find(([pattern]) => pattern.test(signature)) ?? [];
  const route = proxy ? ` through the proxy ${proxy.host}` : "";
  return new OpsbeltError(fault, `The request to ${url.origin}${route} failed: ${detail}. ${advice}`, { cause });
}
