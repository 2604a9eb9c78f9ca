import type { Reply } from "./api.ts";
import { Refusal } from "./reply.ts";
import type { Endpoint, Vendor } from "./types.ts";

/** Above this, `X-RateLimit-Reset` is a Unix time (ServiceNow) and not a number of seconds to wait (Datadog). */
const YEAR_2001 = 1e9;

/** The service's refusal, if the reply is one: its status, its own words, and what to do. */
export function refusalOf(reply: Reply, vendor: Vendor, endpoint: Endpoint): Refusal | undefined {
  const { status, text, json } = reply;
  const said = vendor.errorIn(json);
  if (status < 300 && !said) return undefined;
  const words = String(
    said || (/^\s*</.test(text) ? text.replace(/<[^<>]*>/g, " ").replace(/\s+/g, " ") : text),
  ).trim();
  const headline = `${vendor.title} ${status < 300 ? "reported an error under" : "answered"} HTTP ${status}`;
  const message = [words ? `${headline}: ${words}` : `${headline}.`, adviceFor(reply, endpoint)];
  return new Refusal(message.filter(Boolean).join("\n"), status, json);
}

/** In milliseconds, when the reply says how long to wait. */
export function waitAskedFor({ status, headers }: Reply): number | undefined {
  // Every reply says when the rate limit resets, also one that was refused for another reason.
  const value = headers["retry-after"] ?? (status === 429 ? headers["x-ratelimit-reset"] : undefined);
  if (!value) return undefined;
  const seconds = Number(value);
  const wait = seconds < YEAR_2001 ? seconds * 1000 : (seconds * 1000 || Date.parse(value)) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function adviceFor(reply: Reply, { name }: Endpoint): string {
  const { status, headers } = reply;
  if (status >= 300 && status < 400) {
    return `It redirects to ${headers.location}, which is not followed. Set the service's url to where its API is.`;
  }
  if (status === 401 || status === 403) {
    return name
      ? `The user can check the credentials, rights and tenant of the service ${name} with "opsbelt doctor".`
      : "This address is not a configured service, so it was sent no credentials.";
  }
  if (status !== 429) return "";
  const wait = waitAskedFor(reply);
  return `This is a rate limit. Try again ${wait ? `in ${Math.ceil(wait / 1000)} s` : "later"}.`;
}
