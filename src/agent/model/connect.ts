import type { LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import type { Env } from "../../core/process.ts";
import { fetchFor } from "../../exec/http/sdk-fetch.ts";
import type { ModelChoice } from "./choice.ts";

/** A provider's model, and what sets its requests apart. */
export interface Connection {
  model: LanguageModelV4;
  options?: Pick<LanguageModelV4CallOptions, "providerOptions">;
  /** It obeys "no tools" while they stay listed, which keeps its cache. Other servers may ignore that. */
  obeysToolChoice: boolean;
}

/** An SDK that is given no key or address takes one from `process.env`, so each gets both. */
const NO_KEY = "none";

/** Loads the one provider's SDK. */
export async function connect(choice: ModelChoice, env: Env): Promise<Connection> {
  const { provider, id, baseUrl: baseURL, apiKey = NO_KEY } = choice;
  const shared = { baseURL, fetch: await fetchFor(baseURL, env) };
  switch (provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      const login = choice.keyVariable === "ANTHROPIC_AUTH_TOKEN" ? { authToken: apiKey } : { apiKey };
      return { model: createAnthropic({ ...shared, ...login })(id), obeysToolChoice: true };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return {
        model: createOpenAI({ ...shared, apiKey }).responses(id),
        // By default OpenAI would keep each reply, and the production logs in it.
        options: { providerOptions: { openai: { store: false } } },
        obeysToolChoice: true,
      };
    }
    case "google": {
      const { createGoogle } = await import("@ai-sdk/google");
      return { model: createGoogle({ ...shared, apiKey })(id), obeysToolChoice: true };
    }
    default: {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const fetch = (await import("./dialects.ts")).evenedOut(shared.fetch);
      // It files a Gemini thought signature under this name, and sends back only those filed under "google".
      const server = createOpenAICompatible({
        baseURL,
        fetch,
        name: "google",
        apiKey: choice.apiKey,
        includeUsage: true,
      });
      return { model: server.chatModel(id), obeysToolChoice: false };
    }
  }
}
