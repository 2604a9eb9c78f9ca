import type { Env } from "../core/process.ts";
import type { Config } from "./schema.ts";
import { headerSecrets } from "./service-headers.ts";
import { SERVICE_TYPES } from "./service-types.ts";

/** Variables that hold opsbelt's or a model's credential without being named in the configuration. */
const USUAL_VARIABLES = `
  OPSBELT_MCP_TOKEN OPSBELT_CONSOLE_TOKEN
  ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY
  OLLAMA_API_KEY
`
  .trim()
  .split(/\s+/);

export interface Credentials {
  /** The values to mask wherever they appear. */
  values: string[];
  /** What commands inherit: the environment without opsbelt's own credentials, but for those in `pass_env`. */
  childEnv: Env;
}

export function findCredentials(config: Config, env: Env): Credentials {
  const { pass_env: passed, ...rest } = config;
  const variables = new Set([...USUAL_VARIABLES, ...namedVariables(SERVICE_TYPES), ...namedVariables(rest)]);
  const inherited = ([name]: [string, unknown]): boolean => !variables.has(name) || passed.includes(name);
  const derived = Object.values(config.services).flatMap((service) => headerSecrets(service, env));
  return {
    values: [...[...variables, ...passed].flatMap((name) => env[name] || []), ...derived],
    childEnv: Object.fromEntries(Object.entries(env).filter(inherited)),
  };
}

/** Every string at or under a key that ends in `_env`. */
function namedVariables(value: unknown, underEnvKey = false): string[] {
  if (typeof value === "string") return underEnvKey ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => namedVariables(inner, underEnvKey || key.endsWith("_env")));
}
