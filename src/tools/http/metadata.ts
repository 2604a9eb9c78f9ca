import { isIP } from "node:net";
import type { HttpEffect } from "../../core/plan.ts";
import { classifyHost } from "../../risk/network.ts";
import type { ToolContext } from "../../runtime/tool.ts";

function isMetadata(hostOrAddress: string): boolean {
  return classifyHost(hostOrAddress) === "metadata";
}

/**
 * Adds the metadata addresses that a request's host resolves to, so that the grader sees them. Other addresses are left
 * out: they vary, and a plan must not. A look-up is itself contact, so none is made before contact is allowed.
 */
export async function withMetadataAddresses(effect: HttpEffect, context: ToolContext): Promise<HttpEffect> {
  const url = new URL(effect.url);
  if (isIP(url.hostname) || !(await mayContact(url.origin, context))) return effect;
  const addresses = (await context.http.addressesOf(url)).filter(isMetadata).sort();
  return addresses.length > 0 ? { ...effect, addresses } : effect;
}

export function mayContact(url: string, context: ToolContext, service?: string): Promise<boolean> {
  return context.runsUnasked({ target: service ? { service } : {}, effects: [{ kind: "http", method: "GET", url }] });
}

/** The check for the moment of connecting. A request that was graded as one for metadata needs none. */
export function metadataGuard({ url, addresses }: HttpEffect): ((address: string) => boolean) | undefined {
  return addresses || isMetadata(new URL(url).hostname) ? undefined : isMetadata;
}
