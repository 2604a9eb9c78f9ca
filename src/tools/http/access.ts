import { unescape as percentDecode } from "node:querystring";
import type { Service } from "../../config/sections/services.ts";
import { serviceHeaders } from "../../config/service-headers.ts";
import type { Settings } from "../../config/settings.ts";
import type { HttpEffect } from "../../core/plan.ts";
import type { TlsFiles } from "../../exec/http/client.ts";

/** Headers that make a proxy or a framework route a request somewhere other than its URL. */
const REROUTING = /^(host|forwarded|x-forwarded-(host|prefix|uri)|x-(original|rewrite)-ur[il])$/;

/**
 * The `http` service that a request falls under: the longest prefix wins. Other types lend no credentials, because
 * their tools limit what those may do, and some of their APIs change things on a GET.
 */
export function serviceFor({ url, headers = {} }: HttpEffect, settings: Settings): [string, Service] | undefined {
  const { pathname } = new URL(url);
  // A server may decode the path, or drop a ;parameter, before it resolves "..".
  const mayClimb = /(^|[/\\])\.\.([/\\;]|$)/.test(percentDecode(percentDecode(pathname)));
  if (mayClimb || Object.keys(headers).some((name) => REROUTING.test(name))) return undefined;
  const covers = ({ type, url: base }: Service): boolean =>
    type === "http" && `${pathname}/`.startsWith(new URL(base).pathname.replace(/\/*$/, "/"));
  return servicesAt(url, settings)
    .filter(([, service]) => covers(service))
    .sort(([, a], [, b]) => b.url.length - a.url.length)[0];
}

/** The headers and certificates that a request goes out with. */
export function accessFor(effect: HttpEffect, settings: Settings): { headers: Record<string, string>; tls: TlsFiles } {
  const [, service] = serviceFor(effect, settings) ?? [];
  if (service) return { headers: { ...effect.headers, ...serviceHeaders(service, settings.env) }, tls: service };
  const ca_file = servicesAt(effect.url, settings).find(([, each]) => each.ca_file)?.[1].ca_file;
  return { headers: effect.headers ?? {}, tls: { ca_file } };
}

export function servicesAt(url: string, { services }: Settings): [string, Service][] {
  const { origin } = new URL(url);
  return Object.entries(services).filter(([, service]) => URL.parse(service.url)?.origin === origin);
}
