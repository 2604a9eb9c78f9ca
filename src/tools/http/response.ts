import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";
import type { HttpResponse } from "../../exec/http/client.ts";
import { Stop } from "../../runtime/clock.ts";
import type { Outcome } from "../../runtime/tool.ts";
import { servicesAt } from "./access.ts";
import { MAX_MEGABYTES } from "./follow.ts";

export function describeResponse(url: string, response: HttpResponse, earlier: string[], settings: Settings): Outcome {
  const { status, headers, cut } = response;
  const body = decode(response);
  const notes = [...earlier];
  if (body === undefined) notes.push(`The body is ${counted(response.body.length, "byte")} of binary data, not shown.`);
  if (cut === "limit") notes.push(`Partial: only the first ${MAX_MEGABYTES} MB were read. A Range header gets others.`);
  else if (cut) notes.push(`Partial: the body did not end. ${cut.message}`);
  const [owner] = servicesAt(url, settings).find(([, { type }]) => type !== "http") ?? [];
  if (owner && (status === 401 || status === 403)) notes.push(`Only its own tools use the credentials of ${owner}.`);

  const head = [`HTTP ${status}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].join("\n");
  const text = body ? `${head}\n\n${body}` : head;
  // A digest may drop the first line.
  if (text.length > settings.output.max_characters / 2) notes.unshift(`The status was ${status}.`);
  const outcome = { text, notes, data: { status, headers, body: body ?? "", ...(cut ? { truncated: true } : {}) } };
  if (!(cut instanceof Error)) return { ...outcome, status: status >= 400 ? "failed" : "ok" };
  if (cut instanceof OpsbeltError) return { ...outcome, status: "error", fault: "lost" };
  return {
    ...outcome,
    status: "error",
    fault: cut instanceof Stop && cut.kind === "cancelled" ? "cancelled" : "timeout",
  };
}

/** Nothing for a body that is not text. */
function decode({ headers, body }: HttpResponse): string | undefined {
  const charset = /charset="?([\w-]+)/i.exec(headers["content-type"] ?? "")?.[1];
  if (!charset && body.subarray(0, 8_192).includes(0)) return undefined;
  try {
    return new TextDecoder(charset).decode(body);
  } catch {
    return body.toString(); // Servers do name character sets that do not exist.
  }
}
