import { z } from "zod";
import { OpsbeltError } from "../../core/errors.ts";
import type { HttpEffect } from "../../core/plan.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { follow, planRequest, webUrl } from "./follow.ts";
import { describeResponse } from "./response.ts";

/** The client says where a request ends. A caller who could, might hide a second one in the body. */
const FRAMING = /^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect|trailer)$/;

const httpRequest = defineTool({
  name: "http_request",
  description: "Send an HTTP request. Returns status, headers and body.",
  input: z.object({
    url: z.string().min(1),
    method: z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]).optional().describe("Default GET"),
    headers: z.record(z.string(), z.coerce.string()).optional(),
    body: z.preprocess((body) => (typeof body === "object" ? JSON.stringify(body) : body), z.string()).optional(),
  }),
  examples: [{ url: "http://127.0.0.1:8080/healthz" }],
  timeout: 60,
  describe({ services }) {
    const urls = Object.values(services).flatMap(({ type, url }) => (type === "http" ? url : []));
    return urls.length > 0 ? `Credentials are added under: ${urls.join(", ")}` : "";
  },
  plan({ url, method = "GET", headers: given = {}, body }, context) {
    if (body && (method === "GET" || method === "HEAD")) {
      throw new OpsbeltError("invalid", `A ${method} request has no body. Leave it out, or set method to POST.`);
    }
    const headers = { ...(body && isJson(body) ? { "content-type": "application/json" } : {}), ...checked(given) };
    return planRequest({ kind: "http", method, url: webUrl(url).href, headers, ...(body ? { body } : {}) }, context);
  },
  async run({ effects }, context) {
    const { url, response, notes } = await follow(effects[0] as HttpEffect, context);
    return describeResponse(url, response, notes, context.settings);
  },
});

function checked(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~]*$/.test(value)) return [name.toLowerCase(), value];
    throw new OpsbeltError("invalid", `The header ${JSON.stringify(name)} must be one line of printable ASCII.`);
  });
  return Object.fromEntries(entries.filter(([name = ""]) => !FRAMING.test(name)));
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

export const tools: Tool[] = [httpRequest];
