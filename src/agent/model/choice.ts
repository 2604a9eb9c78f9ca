import { PROVIDERS, type Provider } from "../../config/sections/agent.ts";
import type { Settings } from "../../config/settings.ts";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { suggestion } from "../../core/text.ts";

export interface ModelChoice {
  provider: Provider;
  id: string;
  /** `provider:id`. */
  name: string;
  baseUrl: string;
  apiKey: string | undefined;
  /** The variable that the key came from, or should come from. */
  keyVariable: string | undefined;
}

export type ModelDescription = { configured: true; model: string } | { configured: false; problem: string };

interface Defaults {
  keys: string[];
  urlVariable?: string;
  url?: string;
  /** Used when only a key is set. A provider that has one needs a key at its own address. */
  model?: string;
}

const DEFAULTS: Record<Provider, Defaults> = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    urlVariable: "ANTHROPIC_BASE_URL",
    url: "https://api.anthropic.com/v1",
    model: "claude-sonnet-5-5",
  },
  openai: {
    keys: ["OPENAI_API_KEY"],
    urlVariable: "OPENAI_BASE_URL",
    url: "https://api.openai.com/v1",
    model: "gpt-5.6",
  },
  google: {
    keys: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    url: "https://generativelanguage.googleapis.com/v1beta",
    model: "gemini-pro-latest",
  },
  ollama: { keys: ["OLLAMA_API_KEY"], urlVariable: "OLLAMA_HOST", url: "http://127.0.0.1:11434/v1" },
  // No usual key: one vendor's key must not reach another's server unless the user says so.
  "openai-compatible": { keys: [] },
};

/** Whether the agent has a model, and else what to set. It loads no model code and contacts nothing. */
export function describeModel(settings: Settings): ModelDescription {
  try {
    return { configured: true, model: chooseModel(settings).name };
  } catch (error) {
    return { configured: false, problem: messageOf(error) };
  }
}

/** Throws `OpsbeltError` that says what to set. `named` is the model asked for in place of the configured one. */
export function chooseModel(settings: Settings, named?: string): ModelChoice {
  const { agent, env } = settings;
  const refuse = (message: string): never => {
    throw new OpsbeltError("invalid", `${named ? "The model" : settings.locate(["agent", "model"])}: ${message}`);
  };
  const name = (named ?? agent.model ?? modelByKey(settings)).trim();
  const [, prefix = "", id = ""] = /^([^:/]*)[:/]\s*(.*)$/.exec(name) ?? [];
  const provider = PROVIDERS.find((known) => known === prefix.toLowerCase());
  if (!provider || !id) {
    const hint = provider || !prefix ? "" : suggestion(prefix, PROVIDERS);
    return refuse(`"${name}" is not PROVIDER:MODEL.${hint} The providers are ${PROVIDERS.join(", ")}.`);
  }

  const defaults = DEFAULTS[provider];
  // The configured address and key belong to the configured provider.
  const own =
    !named || !agent.model || agent.model.trim().toLowerCase().split(/[:/]/)[0] === provider ? agent : undefined;
  const address = own?.base_url ?? (defaults.urlVariable && env[defaults.urlVariable]);
  if (!address && !defaults.url) refuse(`${provider} needs agent.base_url, such as http://127.0.0.1:8080/v1.`);
  const variables = own?.api_key_env ? [own.api_key_env] : defaults.keys;
  const keyVariable = variables.find((variable) => env[variable]?.trim()) ?? variables[0];
  const apiKey = (keyVariable && env[keyVariable]?.trim()) || undefined;
  if (!apiKey && (own?.api_key_env || (defaults.model && !address))) {
    throw new OpsbeltError("invalid", `${name} needs a key. Set ${keyVariable} in the environment.`);
  }
  const baseUrl = completeAddress(address || defaults.url || "", provider);
  return { provider, id, name: `${provider}:${id}`, baseUrl, apiKey, keyVariable };
}

function modelByKey({ agent, env, configFile, ownPaths }: Settings): string {
  const file = configFile ?? `${ownPaths[0]}/config.yaml`;
  if (agent.base_url || agent.api_key_env) {
    throw new OpsbeltError("invalid", `Set agent.model in ${file} too, such as openai-compatible:qwen3.`);
  }
  const provider = PROVIDERS.find(
    (name) => DEFAULTS[name].model && DEFAULTS[name].keys.some((key) => env[key]?.trim()),
  );
  if (provider) return `${provider}:${DEFAULTS[provider].model}`;
  const lines = [
    "No model is configured. Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY in the environment,",
    `or name a model of your own in ${file}:`,
    "  agent:",
    "    model: ollama:qwen3    # or openai-compatible:NAME, with base_url: http://HOST:PORT/v1",
    '"opsbelt check" and "opsbelt mcp" need no model.',
  ];
  throw new OpsbeltError("invalid", lines.join("\n"));
}

/** Vendors' own tools take a bare origin, and Ollama's a bare host. The SDK wants the API's path too. */
function completeAddress(address: string, provider: Provider): string {
  const { url: usual, urlVariable } = DEFAULTS[provider];
  const bareHost = provider === "ollama" && !address.includes("://");
  const written = bareHost ? `http://${address}${/:\d+$/.test(address) ? "" : ":11434"}` : address;
  if (!/^https?:\/\//i.test(written) || !URL.canParse(written)) {
    throw new OpsbeltError("invalid", `${urlVariable} is not an address. Write it as https://HOST/PATH.`);
  }
  const url = new URL(written);
  if (url.username || url.password) {
    throw new OpsbeltError("invalid", "The model's address holds a login. Remove it, and use agent.api_key_env.");
  }
  if (usual && url.pathname === "/") url.pathname = new URL(usual).pathname;
  return url.href.replace(/\/+$/, "");
}
