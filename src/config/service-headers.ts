import { OpsbeltError } from "../core/errors.ts";
import type { Env } from "../core/process.ts";
import type { Service } from "./sections/services.ts";
import { SERVICE_TYPES } from "./service-types.ts";

const SECRET_HEADER = /auth|key|token|secret|cookie|pass|sig|cred|session|jwt/;

/** The headers that a service was configured with, credentials included. Names are in lower case. */
export function serviceHeaders(service: Service, env: Env): Record<string, string> {
  return build(service, (variable) => {
    const value = env[variable]?.trim();
    if (value) return value;
    throw new OpsbeltError(
      "missing",
      `${variable}, a credential for ${service.url}, is not set. Export it and restart.`,
    );
  });
}

/** The secrets in those headers, in forms that no variable holds: a Basic login, a literal value, a bare token. */
export function headerSecrets(service: Service, env: Env): string[] {
  const fromVariables = Object.keys(service.headers_env ?? {}).map((name) => name.toLowerCase());
  return Object.entries(build(service, (variable) => env[variable]?.trim() ?? "")).flatMap(([name, value]) => {
    if (!SECRET_HEADER.test(name) && !fromVariables.includes(name)) return [];
    const secret = value.replace(/^[A-Za-z]+ +/, "");
    const login = /^basic /i.test(value) ? Buffer.from(secret, "base64").toString() : "";
    return [secret, login.slice(login.indexOf(":") + 1)].filter(Boolean);
  });
}

function build(service: Service, read: (variable: string) => string): Record<string, string> {
  const { token = ["authorization", "Bearer"], apiKey = token } = SERVICE_TYPES[service.type];
  const headers: Record<string, string> = {};
  const carry = ([name, scheme]: [string, (string | undefined)?], variable: string | undefined): void => {
    if (!variable) return;
    const value = read(variable);
    headers[name.toLowerCase()] = scheme && !value.startsWith(`${scheme} `) ? `${scheme} ${value}` : value;
  };
  if (service.tenant) headers["x-scope-orgid"] = service.tenant;
  if (service.org_id) headers["x-grafana-org-id"] = service.org_id;
  for (const [name, value] of Object.entries(service.headers ?? {})) headers[name.toLowerCase()] = value;
  if (service.username) {
    const password = service.password_env ? read(service.password_env) : "";
    headers.authorization = `Basic ${Buffer.from(`${service.username}:${password}`).toString("base64")}`;
  }
  carry(token, service.token_env);
  carry(apiKey, service.api_key_env);
  carry(["dd-application-key"], service.app_key_env);
  carry(["authorization"], service.auth_header_env);
  for (const [name, variable] of Object.entries(service.headers_env ?? {})) carry([name], variable);
  return headers;
}
