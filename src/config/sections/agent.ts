import { z } from "zod";
import { envName, names } from "../fields.ts";

export const PROVIDERS = ["anthropic", "openai", "google", "ollama", "openai-compatible"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const agentSection = z.strictObject({
  model: z
    .string()
    .optional()
    .describe(`PROVIDER:MODEL, where the provider is one of ${PROVIDERS.join(", ")}. Default: by the key that is set.`),
  base_url: z
    .url({ protocol: /^https?$/, error: "must be an http or https address, such as http://127.0.0.1:8080/v1" })
    .optional()
    .describe("The model server's address. openai-compatible needs it."),
  api_key_env: envName.optional().describe("The variable that holds the key. Default: the provider's usual one."),
  instructions: z.string().optional().describe("Your own instructions, added to the prompt."),
  runbooks: names.default([]).describe("Text files, or folders of Markdown and text files, added to the prompt."),
  max_rounds: z.int().min(1).max(1_000).default(16).describe("Rounds of calls for one question, before it sums up."),
  max_tokens: z
    .int()
    .min(1_000)
    .default(1_000_000)
    .describe("Tokens for one question, before it sums up. Input that is read from a cache does not count."),
  context_tokens: z
    .int()
    .min(4_000)
    .default(100_000)
    .describe("How much of the model's context to use. Old results shrink to their output ids as it fills."),
  timeout_seconds: z.number().positive().max(300).default(180).describe("How long the model may stay silent."),
  retries: z.int().min(0).max(10).default(4).describe("Further tries after a rate limit or a dropped stream."),
});
