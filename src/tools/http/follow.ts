import { messageOf, OpsbeltError } from "../../core/errors.ts";
import type { HttpEffect, Plan } from "../../core/plan.ts";
import type { HttpResponse } from "../../exec/http/client.ts";
import type { RunContext, ToolContext } from "../../runtime/tool.ts";
import { accessFor, serviceFor } from "./access.ts";
import { metadataGuard, withMetadataAddresses } from "./metadata.ts";

export const MAX_MEGABYTES = 16;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export async function planRequest(effect: HttpEffect, context: ToolContext): Promise<Pick<Plan, "target" | "effects">> {
  const [service] = serviceFor(effect, context.settings) ?? [];
  return { target: service ? { service } : {}, effects: [await withMetadataAddresses(effect, context)] };
}

/** Sends a request, and follows each redirect that would run unasked as a call of its own. */
export async function follow(
  first: HttpEffect,
  context: RunContext,
): Promise<{ url: string; response: HttpResponse; notes: string[] }> {
  let effect = first;
  let response = await send(effect, context);
  let stop: string | undefined;
  for (let hops = 0; !stop && REDIRECTS.includes(response.status) && response.headers.location; hops++) {
    try {
      if (hops === MAX_REDIRECTS) throw new Error(`${MAX_REDIRECTS} redirects came before it.`);
      const next = await nextHop(effect, response, context);
      response = await send(next, context);
      effect = next;
    } catch (error) {
      // The first request did arrive, so this is no failure of the call.
      if (context.signal.aborted) throw error;
      stop = `The redirect to ${response.headers.location} was not followed. ${messageOf(error)}`;
    }
  }
  const notes = [...(effect === first ? [] : [`Redirected to ${effect.url}`]), ...(stop ? [stop] : [])];
  return { url: effect.url, response, notes };
}

async function nextHop(from: HttpEffect, { status, headers }: HttpResponse, context: RunContext): Promise<HttpEffect> {
  const url = webUrl(headers.location ?? "", from.url);
  const becomesGet = status === 303 ? from.method !== "HEAD" : status < 303 && from.method === "POST";
  const method = becomesGet ? "GET" : from.method;
  const isSameOrigin = url.origin === new URL(from.url).origin;
  const kept = Object.entries(from.headers ?? {}).filter(([name]) =>
    isSameOrigin ? !name.startsWith("content-") : name.startsWith("accept"),
  );
  const plan = await planRequest({ kind: "http", method, url: url.href, headers: Object.fromEntries(kept) }, context);
  if (/^(GET|HEAD|OPTIONS)$/.test(method) && (await context.runsUnasked(plan))) return plan.effects[0] as HttpEffect;
  throw new Error(`It needs a decision of its own: call http_request with ${method} ${url.href}`);
}

function send(effect: HttpEffect, { http, settings, signal }: RunContext): Promise<HttpResponse> {
  const { method, url, body } = effect;
  const limits = { maxBytes: MAX_MEGABYTES * 2 ** 20, isForbidden: metadataGuard(effect), signal };
  return http.send({ method, url: new URL(url), body, ...accessFor(effect, settings), ...limits });
}

export function webUrl(text: string, base?: string): URL {
  const url = URL.parse(text, base);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new OpsbeltError("invalid", "The URL must be whole, and start with http:// or https://.");
  }
  if (url.username || url.password) {
    throw new OpsbeltError(
      "invalid",
      "A URL cannot hold a login. The user can configure one as a service of type http.",
    );
  }
  url.hash = "";
  return url;
}
