import { z } from "zod";
import { envName, listOf, mode, names } from "./fields.ts";
import { agentSection } from "./sections/agent.ts";
import { mcpServersSection } from "./sections/mcp-servers.ts";
import { outputSection } from "./sections/output.ts";
import { programsSection } from "./sections/programs.ts";
import { rulesSection } from "./sections/rules.ts";
import { serveSection } from "./sections/serve.ts";
import { servicesSection } from "./sections/services.ts";
import { sshSection } from "./sections/ssh.ts";

const approvalsSection = z.strictObject({
  expire_minutes: z.number().positive().max(1_440).default(15).describe("How long a request and its answer last."),
  grant_minutes: z.number().positive().max(10_080).default(60).describe('How long "allow again" lasts.'),
});

export const configSchema = z.strictObject({
  version: z.literal(1).default(1).describe("The version of this format."),
  mode: mode.default("balanced"),
  toolsets: names.optional().describe("Default: file, shell, http, ssh, and those of configured services."),
  tools: names.optional().describe("Instead of toolsets: exactly these tools, plus the output and job tools."),
  pass_env: listOf(envName).default([]).describe("opsbelt's own credentials that commands may inherit."),
  job_after_seconds: z
    .number()
    .positive()
    .max(3_600)
    .default(45)
    .describe("Over MCP, when a running call becomes a job."),
  rules: rulesSection.default([]),
  approvals: approvalsSection.prefault({}),
  programs: programsSection.default({}),
  output: outputSection.prefault({}),
  ssh: sshSection.prefault({}),
  services: servicesSection.default({}),
  agent: agentSection.prefault({}),
  mcp_servers: mcpServersSection.default([]),
  serve: serveSection.prefault({}),
});

export type Config = z.output<typeof configSchema>;
