import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";
import { messageOf, OpsbeltError } from "../core/errors.ts";
import { explainIssues } from "../core/schema-issues.ts";
import { counted } from "../core/text.ts";
import type { Redactor } from "../output/redact/redactor.ts";

export const MEGABYTE = 1024 * 1024;

export interface WebEnv {
  Bindings: HttpBindings;
}
export type WebContext = Context<WebEnv>;

/** A request that is turned away, with the reason for its sender. */
export class Refusal extends Error {
  readonly status: ContentfulStatusCode;
  /** The JSON-RPC error code, for an MCP client. */
  readonly code: number;

  constructor(status: ContentfulStatusCode, message: string, code = -32_000) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function answerError(error: Error, context: WebContext, redactor: Redactor): Response {
  const message = redactor.text(messageOf(error));
  const { status, code } =
    error instanceof Refusal ? error : new Refusal(error instanceof OpsbeltError ? 400 : 500, "");
  return refuse(context, new Refusal(status, message, code));
}

export function refuse(context: WebContext, { status, code, message }: Refusal): Response {
  if (status === 401) context.header("WWW-Authenticate", 'Bearer realm="opsbelt"');
  if (status === 429) context.header("Retry-After", "10");
  const body =
    context.req.path === "/mcp" ? { jsonrpc: "2.0", id: null, error: { code, message } } : { error: message };
  return context.json(body, status);
}

/** A request's JSON. One that is too large is refused before it is read, or as soon as it passes the limit. */
export async function readJson(context: WebContext, maxBytes: number): Promise<unknown> {
  const { incoming } = context.env;
  if (!/^application\/json\s*(;|$)/i.test(incoming.headers["content-type"] ?? "")) {
    throw new Refusal(415, "Send the body as Content-Type: application/json.");
  }
  const checkSize = (bytes: number): void => {
    if (bytes > maxBytes) {
      const limit = maxBytes < MEGABYTE ? counted(maxBytes, "byte") : `${maxBytes / MEGABYTE} MB`;
      throw new Refusal(413, `The request is too large: the limit is ${limit}.`);
    }
  };
  checkSize(Number(incoming.headers["content-length"]));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw new Refusal(400, "The request's body is not valid JSON.", -32_700);
  }
}

/** The console's query or body, in the schema's shape. */
export async function inputOf<Schema extends z.ZodType>(
  context: WebContext,
  schema: Schema,
  maxBytes = MEGABYTE,
): Promise<z.output<Schema>> {
  const given = context.req.method === "POST" ? await readJson(context, maxBytes) : context.req.query();
  const parsed = schema.safeParse(given, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = explainIssues(parsed.error.issues, schema, "argument");
  throw new Refusal(400, problems.map(({ message }) => message).join(" "));
}
