import { z } from "zod";
import { envName, names, risk } from "../fields.ts";

/** YAML reads 8080 and true as other types. */
const word = z.preprocess(
  (value) => (["number", "boolean"].includes(typeof value) ? String(value) : value),
  z.string(),
);
const literal = word.refine((value) => !/\$\{\w+\}/.test(value), "is not expanded: use secrets_env or headers_env");

const server = z
  .strictObject({
    name: z
      .string()
      .regex(/^(?!.*__)[A-Za-z]([\w-]{0,28}[A-Za-z\d])?$/, "must be up to 30 letters, digits, - and single _")
      .describe("Its tools are named NAME__TOOL."),
    command: z.string().min(1).optional().describe("The program of a stdio server. No shell is used."),
    args: z.array(word).default([]),
    cwd: z.string().optional().describe("Where it starts. Default: the configuration's folder."),
    env: z.record(z.string(), literal).default({}).describe("Further variables for it."),
    secrets_env: z.record(z.string(), envName).default({}).describe("Its secret variables, and ours that hold them."),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("The address of a Streamable HTTP server."),
    token_env: envName.optional().describe("The variable that holds its bearer token."),
    headers: z.record(z.string(), literal).default({}),
    headers_env: z
      .record(z.string(), envName)
      .default({})
      .describe("Secret headers, and the variables that hold them."),
    tools: names.optional().describe("Only these of its tools, by its own names, with *."),
    read_only: names.default([]).describe("Its tools that you know to change nothing, by its own names, with *."),
    risk: risk.default("high").describe("The level of its other tools. Its own hints are ignored."),
    timeout_seconds: z.number().positive().max(3_600).default(60).describe("How long a read may take."),
    start_seconds: z.number().positive().max(300).default(15).describe("How long it may take to list its tools."),
  })
  .refine(({ command, url }) => Boolean(command) !== Boolean(url), "needs either command or url");

export type McpServer = z.output<typeof server>;

export const mcpServersSection = z
  .array(server)
  .refine((servers) => new Set(servers.map(({ name }) => name)).size === servers.length, "has two servers of one name");
