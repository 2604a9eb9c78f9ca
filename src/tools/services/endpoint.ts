import { sameAddress } from "../../config/env-services.ts";
import { isBaseUrl, type Service } from "../../config/sections/services.ts";
import { SERVICE_TYPES, type ServiceType } from "../../config/service-types.ts";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { clip, suggestion } from "../../core/text.ts";
import type { Endpoint, Fields, Request, Vendor } from "./types.ts";

/** The vendor's configured services, those of its first type first. */
export function endpointsOf({ types }: Vendor, { services }: Settings): Required<Endpoint>[] {
  const all = Object.entries(services).map(([name, service]) => ({ name, service }));
  return types.flatMap((type) => all.filter(({ service }) => service.type === type));
}

export function addressParameter(vendor: Vendor): string {
  return vendor.address ?? "endpoint";
}

export function howToConfigure({ title, types: [type = "http"] }: Vendor): string {
  const { url, api_key_env } = SERVICE_TYPES[type].usual;
  return `No ${title} is configured. The user can add a service of type ${type}, or set ${(url ?? api_key_env)?.[0]}.`;
}

/** The service that a call means. Only its name, or exactly its address, brings its credentials. */
export function chooseEndpoint(vendor: Vendor, args: Record<string, unknown>, settings: Settings): Endpoint {
  const parameter = addressParameter(vendor);
  const given = (args[parameter] as string | undefined)?.trim();
  const all = endpointsOf(vendor, settings);
  const names = all.map(({ name }) => name);
  if (given && isBaseUrl(given)) {
    const { username, password } = new URL(given);
    if (username || password)
      throw new OpsbeltError("invalid", `${parameter} cannot hold a login. Configure the service.`);
    const same = all.filter(({ service }) => sameAddress(baseOf(vendor, service.url), baseOf(vendor, given)));
    return same.length > 0 ? theOne(same) : { service: { type: vendor.types[0] as ServiceType, url: given } };
  }
  if (all.length === 0) throw new OpsbeltError("missing", howToConfigure(vendor));
  if (!given) return theOne(all);
  const named = all.find(({ name }) => name.toLowerCase() === given.toLowerCase());
  if (named) return all.find(({ name }) => name === given) ?? named;
  const choices = `Name one of ${names.join(", ")}, or give a base URL with no ? or #.`;
  throw new OpsbeltError(
    "invalid",
    `No ${vendor.title} is called "${clip(given, 80)}".${suggestion(given, names)} ${choices}`,
  );

  function theOne(candidates: Required<Endpoint>[]): Endpoint {
    const serving = candidates.filter(({ service }) => vendor.serves?.(service, args) ?? true);
    // When none serves the call, the first says why as its request is built.
    const [first, ...others] = serving.length > 0 ? serving : candidates.slice(0, 1);
    const isRival = ({ service }: Endpoint): boolean =>
      service.type === first?.service.type || !vendor.prefersFirstType;
    if (first && !others.some(isRival)) return first;
    throw new OpsbeltError("invalid", `Set ${parameter} to one of ${serving.map(({ name }) => name).join(", ")}.`);
  }
}

/** A request as it goes over the wire, without credentials. */
export function encodeRequest(
  vendor: Vendor,
  service: Service,
  { method, path, query, headers, json, form }: Request,
): { method: string; url: string; headers: Record<string, string>; body?: string } {
  if (!isBaseUrl(service.url)) {
    const fix = "It must start with http:// or https://, and have no ? or #. Correct its environment variable.";
    throw new OpsbeltError("invalid", `The address of ${vendor.title} (${service.url}) cannot be used. ${fix}`);
  }
  const search = encodeFields({ ...query, ...vendor.query });
  const url = new URL(`${baseOf(vendor, service.url)}${path}${search && `?${search}`}`).href;
  if (form === undefined && json === undefined) return { method: method ?? "GET", url, headers: { ...headers } };
  const [type, body] = form ? ["x-www-form-urlencoded", encodeFields(form)] : ["json", JSON.stringify(json)];
  return { method: method ?? "POST", url, headers: { "content-type": `application/${type}`, ...headers }, body };
}

/** Foreign text as exactly one segment of a path. */
export function segment(text: string): string {
  if (/^\.{0,2}$/.test(text)) throw new OpsbeltError("invalid", `"${text}" cannot be a name.`);
  return encodeURIComponent(text.toWellFormed());
}

function baseOf({ impliedPath }: Vendor, url: string): string {
  const base = url.replace(/\/+$/, "");
  return impliedPath ? base.replace(impliedPath, "") : base;
}

function encodeFields(fields: Fields): string {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each === undefined ? [] : [[name, String(each)] as [string, string]])),
  );
  return new URLSearchParams(pairs).toString();
}
