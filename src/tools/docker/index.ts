import { z } from "zod";
import type { Tool } from "../../runtime/tool.ts";
import { cliTool } from "../cli/tool.ts";
import { assignments, commandLine, containerCommand, flag, operand } from "../cli/values.ts";
import { docker } from "./program.ts";

const container = operand.describe("Its name or id");

export const tools: Tool[] = [
  cliTool(docker, {
    name: "docker_ps",
    description: "List containers.",
    input: {
      all: z.boolean().optional().describe("Stopped ones too"),
      filter: z.string().optional().describe("Such as status=exited"),
    },
    examples: [{ all: true }],
    readOnly: true,
    command: ({ all, filter }) => ["ps", ...flag("--all", all), ...flag("--filter", filter)],
  }),
  cliTool(docker, {
    name: "docker_build",
    description: "Build an image.",
    input: {
      context: operand.default(".").describe("The folder to build, default ."),
      tag: z.string().optional(),
      dockerfile: operand.optional().describe("Default: Dockerfile in the context"),
    },
    examples: [{ context: ".", tag: "shop/web:1" }],
    alwaysChanges: true,
    command: ({ context, tag, dockerfile }) => ["build", ...flag("--tag", tag), ...flag("--file", dockerfile), context],
  }),
  cliTool(docker, {
    name: "docker_run",
    description: "Start a container in the background and give its id.",
    input: {
      image: operand,
      name: z.string().optional(),
      ports: z.array(z.string()).optional().describe("Such as 8080:80"),
      volumes: z.array(z.string()).optional().describe("Such as /srv/data:/data:ro"),
      env: z.record(z.string(), z.unknown()).optional().describe("Variables, by name"),
      command: commandLine.optional(),
      detach: z.boolean().default(true).describe("Default true. False waits for its end and gives its output"),
    },
    examples: [{ image: "nginx:1.27", name: "web", ports: ["8080:80"] }],
    alwaysChanges: true,
    command: ({ image, name, ports, volumes, env, command, detach }) => [
      ...["run", ...flag("--detach", detach), ...flag("--name", name)],
      ...[...flag("--publish", ports), ...flag("--volume", volumes), ...flag("--env", assignments(env))],
      ...[image, ...(command ? containerCommand(command) : [])],
    ],
  }),
  cliTool(docker, {
    name: "docker_logs",
    description: "Show a container's log.",
    input: {
      container,
      tail: z.int().min(0).optional().describe("The last lines only. Default: all"),
      follow: z.boolean().optional().describe("Watch for new lines, for 10 s or for timeout"),
    },
    examples: [{ container: "web", tail: 200 }],
    readOnly: true,
    command: (input) => ["logs", ...flag("--tail", input.tail), ...flag("--follow", input.follow), input.container],
  }),
  cliTool(docker, {
    name: "docker_exec",
    description: "Run a command in a running container, with no terminal.",
    input: { container, command: commandLine },
    examples: [{ container: "web", command: "df -h" }],
    command: (input) => ["exec", input.container, ...containerCommand(input.command)],
  }),
  cliTool(docker, {
    name: "docker_images",
    description: "List images.",
    input: { filter: z.string().optional().describe("A name such as shop/*, or a filter such as dangling=true") },
    examples: [{ filter: "dangling=true" }],
    readOnly: true,
    command: ({ filter }) => ["images", ...flag("--filter", filter?.replace(/^[^=]+$/, "reference=$&"))],
  }),
];
