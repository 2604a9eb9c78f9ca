import { OpsbeltError } from "../../core/errors.ts";

const LONG_INTEGER = /[:,[]\s*-?\d{16,}[\s,\]}]/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The service answered, and said no. */
export class Refusal extends Error {
  readonly status: number;
  readonly reply: unknown;

  constructor(message: string, status = 200, reply?: unknown) {
    super(message);
    this.status = status;
    this.reply = reply;
  }
}

/** Nothing when the text is not JSON. */
export function parseReply(text: string, longIntegers = false): unknown {
  const exact = (token: string): string =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(+token) ? `"${token}"` : token;
  try {
    return JSON.parse(longIntegers && LONG_INTEGER.test(text) ? text.replace(STRING_OR_NUMBER, exact) : text);
  } catch {
    return undefined;
  }
}

/** What is at a dotted path, if anything. Its type is the caller's word, from the vendor's documents. */
export function valueAt<Value = unknown>(reply: unknown, path: string): Value | undefined {
  const step = (inner: unknown, key: string): unknown => (inner as Record<string, unknown> | undefined)?.[key];
  return ((path ? path.split(".") : []).reduce(step, reply) ?? undefined) as Value | undefined;
}

/** A part that every good reply has. Its absence must never pass for an empty result. */
export function required<Value = unknown>(reply: unknown, path: string): Value {
  const value = valueAt<Value>(reply, path);
  if (value === undefined) throw malformed(`it has no ${path}`);
  return value;
}

export function listAt<Item>(reply: unknown, path: string): Item[] {
  const list = valueAt(reply, path);
  if (!Array.isArray(list) || list.includes(null)) throw malformed(path ? `${path} is not a list` : "it is not a list");
  return list;
}

export function malformed(why: string): OpsbeltError {
  const advice = "Check that the address is the service's API, and not a login page or another service.";
  return new OpsbeltError("lost", `The reply is not what this service should send: ${why}. ${advice}`);
}
