import { codeOf } from "../../core/errors.ts";
import type { Fault } from "../../core/result.ts";
import { clip } from "../../core/text.ts";
import type { ModelChoice } from "./choice.ts";

export interface Failure {
  /** `overflow`: the prompt does not fit the model's context. `absent`: nothing listens at the address. */
  kind: "absent" | "passing" | "overflow" | "lasting";
  fault: Fault;
  reason: string;
  /** What to do, when no further try helps. */
  fix: string;
  /** How long the server asked to be left alone. */
  waitMs?: number | undefined;
}

/** What the SDKs throw, and the error objects that servers put in a stream. */
interface Thrown {
  message?: unknown;
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  cause?: unknown;
}

/** The address answers, but with a web page or the like. */
export class NotAStream extends Error {}

const OVERFLOW =
  /context.(length|window|size)|prompt is too long|too many tokens|token count.*exceeds|reduce the length/i;
const NO_CREDIT = /insufficient_quota|credit balance/i;
const PASSING_STATUSES = [408, 409, 429];

/** `redact` comes before any cut: a provider's message can quote the key. */
export function classify(error: unknown, choice: ModelChoice, redact: (text: string) => string): Failure {
  const thrown: Thrown = typeof error === "object" && error !== null ? error : { message: error };
  const { statusCode: status = 200, responseHeaders: headers = {}, responseBody: body = "", cause } = thrown;
  const broke = status < 300 && cause instanceof Error && thrown.statusCode !== undefined;
  const words = broke ? `The reply broke off (${cause.message})` : said(thrown);
  const detail = clip(redact(words).replace(/\s+/g, " ").trim(), 500).replace(/\.$/, "");
  const reason = status >= 300 ? `HTTP ${status}: ${detail}` : detail;
  const lasting = (fix: string): Failure => ({ kind: "lasting", fault: "invalid", reason, fix });
  const address = redact(choice.baseUrl);

  if (status === 413 || (status !== 429 && OVERFLOW.test(words))) {
    return { ...lasting("Set agent.context_tokens to the model's context size, or turn off tools."), kind: "overflow" };
  }
  if (NO_CREDIT.test(words + body)) return lasting("Check the account's credit.");
  if (status === 401 || status === 403 || (status === 400 && /api.key/i.test(words))) {
    const variable = choice.keyVariable;
    return lasting(variable ? `Check the key in ${variable}.` : "Name the key's variable in agent.api_key_env.");
  }
  if (status === 404 || error instanceof NotAStream)
    return lasting(`Check the model's name, and that ${address} is the API's address.`);
  if (status >= 300 && status < 400)
    return lasting("A key never follows a redirect: set agent.base_url to its target.");
  if (status >= 400 && status < 500 && !PASSING_STATUSES.includes(status)) {
    return lasting("Check agent.model, and that the model can call tools.");
  }
  const fix = status === 429 ? "Wait for the rate limit to pass." : `Check that the server at ${address} is up.`;
  const kind = ["ECONNREFUSED", "ENOTFOUND"].includes(codeOf(cause) ?? "") ? "absent" : "passing";
  return { kind, fault: "unreachable", reason, fix, waitMs: askedWait(headers, body) };
}

function said({ message, responseBody, cause }: Thrown): string {
  const text = typeof message === "string" ? message.replace(/: $/, `: ${codeOf(cause)}`) : "";
  // For a body in a form that it does not know, the SDK gives only the status's name.
  const unread = responseBody && !responseBody.includes(JSON.stringify(text).slice(1, -1) || "\0");
  return (unread ? `${text} ${responseBody}` : text) || "The server reported an error";
}

function askedWait(headers: Record<string, string>, body: string): number | undefined {
  const after = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  const waits = [Number(headers["retry-after-ms"]), Number(after) * 1000, Date.parse(after ?? "") - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
