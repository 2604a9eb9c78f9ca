import type { Service } from "../../config/sections/services.ts";
import { serviceHeaders } from "../../config/service-headers.ts";
import type { Settings } from "../../config/settings.ts";
import type { Check } from "../../core/check.ts";
import { messageOf } from "../../core/errors.ts";
import type { HttpClient } from "../../exec/http/client.ts";
import { Api, type Line } from "./api.ts";
import { Refusal } from "./reply.ts";
import { VENDORS } from "./vendors.ts";

const SECONDS = 12;

/** Each service's address, certificate and credentials, by one request that changes nothing. Not redacted. */
export function checkServices(settings: Settings, http: HttpClient, signal: AbortSignal): Promise<Check[]> {
  const checks = Object.entries(settings.services).map(async ([name, service]): Promise<Check> => {
    const subject = `service ${name}`;
    const timeout = AbortSignal.timeout(SECONDS * 1000);
    try {
      const found = await probe(name, service, {
        settings,
        http,
        signal: AbortSignal.any([signal, timeout]),
        deadline: 0,
      });
      return { subject, state: "ok", detail: `${service.url}: ${found}` };
    } catch (error) {
      // A refusal's further lines are advice for a model.
      const [cause] = timeout.aborted ? [`No answer within ${SECONDS} s.`] : messageOf(error).split("\n");
      const isLogin = error instanceof Refusal && [200, 401, 403].includes(error.status);
      const what = isLogin ? "credentials, their rights, and the tenant, site or region" : "settings";
      return { subject, state: "failed", detail: `${service.url}: ${cause}`, fix: `Check this service's ${what}.` };
    }
  });
  return Promise.all(checks);
}

async function probe(name: string, service: Service, line: Line): Promise<string> {
  if (service.type !== "http") {
    const vendor = await VENDORS[service.type]();
    return vendor.check(new Api(vendor, { name, service }, line));
  }
  const { settings, http, signal } = line;
  const headers = serviceHeaders(service, settings.env);
  const { status } = await http.send({
    method: "HEAD",
    url: new URL(service.url),
    headers,
    tls: service,
    maxBytes: 0,
    signal,
  });
  if (status === 401 || status === 403 || status > 501) throw new Refusal(`It answered HTTP ${status}.`, status);
  return `answers HTTP ${status}`;
}
