import { z } from "zod";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { existing } from "./effects.ts";

// Only the definitions load at start-up. The work of each tool loads at its first call.
const path = z.string().min(1);
const text = z.string().refine((value) => value.isWellFormed(), "must not hold half of a surrogate pair");

const readFile = defineTool({
  name: "read_file",
  description: "Read a text file on this machine, verbatim, a page at a time.",
  input: z.object({
    path,
    start: z.int().optional().describe("First line; -50 gives the last 50"),
    end: z.int().min(1).optional().describe("Last line"),
    column: z.int().min(1).optional(),
    encoding: z.string().optional().describe("Default utf-8"),
  }),
  examples: [{ path: "/etc/hosts" }, { path: "/var/log/syslog", start: -50 }],
  readOnly: true,
  plan: ({ path, ...range }, { settings }) => ({ effects: [existing("read", path, settings)], detail: range }),
  run: async (plan, context) => (await import("./read.ts")).readPage(plan, context),
});

const writeFile = defineTool({
  name: "write_file",
  description: "Create a file on this machine, with its folders, or replace one whole.",
  input: z.object({ path, content: text }),
  examples: [{ path: "notes.md", content: "# Incident\n" }],
  alwaysChanges: true,
  plan: async ({ path, content }, context) => (await import("./write.ts")).planWrite(path, content, context),
  preview: async (plan, context) => (await import("./write.ts")).previewWrite(plan, context),
  run: async (plan, context) => (await import("./write.ts")).write(plan, context),
});

const editFile = defineTool({
  name: "edit_file",
  description: "Replace exact text in a file. Use it on files with masked secrets, which stay as they are.",
  input: z.object({ path, old: text.min(1).describe("Must occur once"), new: text }),
  examples: [{ path: "app.conf", old: "workers = 2", new: "workers = 8" }],
  alwaysChanges: true,
  plan: async ({ path, ...edit }, context) => (await import("./edit.ts")).planEdit(path, edit, context),
  preview: async (plan, context) => (await import("./edit.ts")).previewEdit(plan, context),
  run: async (plan, context) => (await import("./edit.ts")).edit(plan, context),
});

const listDirectory = defineTool({
  name: "list_directory",
  description: "List a folder on this machine, with sizes in bytes.",
  input: z.object({ path, recursive: z.boolean().default(false) }),
  examples: [{ path: "/etc/nginx", recursive: true }],
  readOnly: true,
  plan: ({ path, recursive }, { settings }) => ({ effects: [existing("list", path, settings)], detail: { recursive } }),
  run: async (plan, context) => (await import("./list.ts")).list(plan, context),
});

const searchFiles = defineTool({
  name: "search_files",
  description: "Find files by name under a folder on this machine.",
  input: z.object({
    path,
    pattern: z.string().min(1).max(1_000).describe("A glob; *.yaml matches at any depth"),
    recursive: z.boolean().default(true).describe("Default true"),
  }),
  examples: [{ path: "/etc", pattern: "*.conf" }],
  readOnly: true,
  plan: ({ path, ...query }, { settings }) => ({ effects: [existing("list", path, settings)], detail: query }),
  run: async (plan, context) => (await import("./search.ts")).search(plan, context),
});

export const tools: Tool[] = [readFile, writeFile, editFile, listDirectory, searchFiles];
