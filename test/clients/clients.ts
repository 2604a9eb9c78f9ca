import type { Files } from "../lab/components/process.ts";
import { type Model, type Script, startAimock, startResponsesModel } from "./models.ts";

/** How to run one real client, headless, against a mock model at `url`. */
export interface Client {
  name: string;
  program: string;
  startModel(script: Script): Promise<Model>;
  /** The arguments of its own command for adding a server, as docs/clients.md gives them, before the server's. */
  add: string[];
  ask(prompt: string): string[];
  env(url: string): Record<string, string>;
  /** Files in its home folder. */
  files(url: string): Files;
}

const KEY = "not-a-real-key";

export const CLIENTS: Client[] = [
  {
    name: "Claude Code",
    program: "claude",
    startModel: startAimock,
    add: ["mcp", "add", "--scope", "user", "opsbelt", "--"],
    ask: (prompt) => ["-p", prompt, "--allowedTools", "mcp__opsbelt"],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
      // Offer every tool from the start, where the model would have to search for them.
      ENABLE_TOOL_SEARCH: "false",
    }),
    files: () => ({}),
  },
  {
    name: "Codex",
    program: "codex",
    startModel: startResponsesModel,
    add: ["mcp", "add", "opsbelt", "--"],
    ask: (prompt) => [
      "exec",
      "--skip-git-repo-check",
      "-c",
      'mcp_servers.opsbelt.default_tools_approval_mode="approve"',
      prompt,
    ],
    env: () => ({ MOCK_KEY: KEY }),
    files: (url) => ({
      ".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
`,
    }),
  },
  {
    name: "Gemini CLI",
    program: "gemini",
    startModel: startAimock,
    add: ["mcp", "add", "--scope", "user", "--trust", "opsbelt"],
    ask: (prompt) => ["--model", "gemini-2.5-flash", "-p", prompt],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    files: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
  },
];
