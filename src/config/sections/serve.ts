import { z } from "zod";
import { envName, listOf, mode, names } from "../fields.ts";

const callerName = z.string().regex(/^\w[\w.@-]{0,63}$/, "must be at most 64 letters, digits and . _ @ -");

const token = z.strictObject({
  token_env: envName.describe("The variable that holds this caller's bearer token."),
  mode: mode.optional().describe("This caller's mode, in place of the configured one."),
  tools: names.optional().describe("Names or * patterns that narrow this caller's tools."),
});

const origin = z
  .string()
  .regex(/^https?:\/\/[^/?#@*]+\/?$/i, "must be a scheme and a host with no path, such as https://ops.example.com")
  .refine((text) => URL.canParse(text), "must be a URL");

export const serveSection = z.strictObject({
  host: z.string().min(1).default("127.0.0.1").describe("The address to listen on."),
  port: z.int().min(0).max(65_535).default(7411).describe("0 picks a free port."),
  origins: listOf(origin).default([]).describe("The addresses under which a proxy or a DNS name offers this server."),
  tokens: z.record(callerName, token).default({}).describe("MCP callers by name. The audit shows them as mcp:NAME."),
});
