import { z } from "zod";
import { envName, listOf, mode, names } from "../fields.ts";

const CALLER_NAME = /^\w[\w.@-]{0,63}$/;

const token = z.strictObject({
  token_env: envName.describe("The variable that holds this caller's bearer token."),
  mode: mode.optional().describe("This caller's mode, in place of the configured one."),
  tools: names.optional().describe("Names or * patterns that narrow this caller's tools."),
});

const tokens = z
  .record(z.string(), token)
  .refine(
    (named) => Object.keys(named).every((name) => CALLER_NAME.test(name)),
    "must have names of at most 64 letters, digits and . _ @ -",
  );

const origin = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^/?#@*]+\/?$/i.test(text) && URL.canParse(text),
    "must be a scheme and a host with no path, such as https://ops.example.com",
  );

export const serveSection = z.strictObject({
  host: z.string().min(1).default("127.0.0.1").describe("The address to listen on."),
  port: z.int().min(0).max(65_535).default(7411).describe("0 picks a free port."),
  origins: listOf(origin).default([]).describe("The addresses under which a proxy or a DNS name offers this server."),
  tokens: tokens.default({}).describe("MCP callers by name. The audit shows them as mcp:NAME."),
});
