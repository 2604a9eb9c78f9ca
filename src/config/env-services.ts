import { unescape as percentDecode } from "node:querystring";
import type { Env } from "../core/process.ts";
import { isBaseUrl, type Service } from "./sections/services.ts";
import { CREDENTIAL_KEYS, SERVICE_TYPES, type ServiceType } from "./service-types.ts";

/** The configured services and those of the vendors' usual variables, each with its address. */
export function withEnvServices(configured: Record<string, Service>, env: Env): Record<string, Service> {
  const services = { ...configured };
  for (const type of Object.keys(SERVICE_TYPES) as ServiceType[]) {
    const usual = fromEnv(type, env);
    const usualUrl = usual.url || usual.site || usual.region ? addressOf(usual) : undefined;
    const own = Object.entries(configured).filter(([, service]) => service.type === type);
    let isCovered = own.length > 0 && usualUrl === undefined;
    for (const [name, service] of own) {
      const url = addressOf({ site: usual.site, region: usual.region, ...service });
      const isSame = usualUrl === undefined ? own.length === 1 : sameAddress(url, usualUrl);
      isCovered ||= isSame;
      // The usual credentials belong to the usual address, or else to the only service that they can be meant for.
      const lent = hasCredentials(service) ? { app_key_env: usual.app_key_env } : usual;
      services[name] = withoutLogin({ ...(isSame ? lent : {}), ...service, url });
    }
    if (isCovered || !(SERVICE_TYPES[type].hosted ? usual.api_key_env : usual.url)) continue;
    services[type in services ? `${type}-env` : type] = withoutLogin({
      ...usual,
      url: addressOf(usual),
    });
  }
  return services;
}

export function sameAddress(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => URL.parse(text));
  const base = (url: URL): string => url.origin + url.pathname.replace(/\/+$/, "");
  return first && second ? base(first) === base(second) : false;
}

function fromEnv(type: ServiceType, env: Env): Service {
  const entries = Object.entries(SERVICE_TYPES[type].usual).flatMap(([key, variables]) => {
    const variable = variables.find((name) => env[name]?.trim());
    if (!variable) return [];
    const value = env[variable]?.trim() ?? "";
    // A login cannot be taken out of an address that does not parse, so only the variable is named.
    if (key === "url" && !isBaseUrl(value)) return [[key, `$${variable}`]];
    return [[key, key.endsWith("_env") ? variable : value]];
  });
  return { type, url: "", ...Object.fromEntries(entries) };
}

function addressOf(service: Service): string {
  return service.url || (SERVICE_TYPES[service.type].hosted?.(service) ?? "");
}

function hasCredentials(service: Service): boolean {
  const isOwnKey = (key: (typeof CREDENTIAL_KEYS)[number]): boolean => key !== "app_key_env" && key in service;
  const headers = Object.keys(service.headers ?? {});
  return CREDENTIAL_KEYS.some(isOwnKey) || "headers_env" in service || headers.some((name) => /auth|key/i.test(name));
}

/** A login in the address becomes a header, because the address is shown to models and people. */
function withoutLogin(service: Service): Service {
  const url = URL.parse(service.url);
  if (!url || !(url.username || url.password)) return service;
  const login = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64");
  return {
    ...service,
    url: url.origin + url.pathname,
    headers: { authorization: `Basic ${login}`, ...service.headers },
  };
}
