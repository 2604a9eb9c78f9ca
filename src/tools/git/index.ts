import { z } from "zod";
import { OpsbeltError } from "../../core/errors.ts";
import type { Tool } from "../../runtime/tool.ts";
import { cliTool } from "../cli/tool.ts";
import { flag, operand, optional } from "../cli/values.ts";
import { git } from "./program.ts";

// As a refspec, +main forces and :main deletes.
const branch = z.string().regex(/^[^-+:][^:]*$/, "must be a plain name, with no colon and no leading - or +");
const upstream = {
  remote: operand.optional().describe("Default: the branch's upstream, or origin when branch is given"),
  branch: branch.optional(),
};

function remoteAndBranch(input: { remote?: string | undefined; branch?: string | undefined }): string[] {
  return input.branch ? [input.remote ?? "origin", input.branch] : optional(input.remote);
}

export const tools: Tool[] = [
  cliTool(git, {
    name: "git_status",
    description: "Show the branch and the changed files.",
    input: {},
    examples: [{}],
    readOnly: true,
    command: () => ["status"],
  }),
  cliTool(git, {
    name: "git_diff",
    description: "Show the changes that are not staged, or those that are.",
    input: { path: z.string().optional(), staged: z.boolean().optional() },
    examples: [{ staged: true }],
    readOnly: true,
    command: ({ path, staged }) => ["diff", ...flag("--staged", staged), ...(path ? ["--", path] : [])],
  }),
  cliTool(git, {
    name: "git_log",
    description: "Show the latest commits.",
    input: { count: z.int().min(1).default(10).describe("Default 10"), oneline: z.boolean().optional() },
    examples: [{ count: 5, oneline: true }],
    readOnly: true,
    command: ({ count, oneline }) => ["log", ...flag("--max-count", count), ...flag("--oneline", oneline)],
  }),
  cliTool(git, {
    name: "git_commit",
    description: "Commit what is staged.",
    input: {
      message: z.string().min(1),
      all: z.boolean().optional().describe("Stage changes to tracked files first. New files are left out"),
    },
    examples: [{ message: "Raise the memory limit", all: true }],
    alwaysChanges: true,
    command: ({ message, all }) => ["commit", ...flag("--all", all), ...flag("--message", message)],
  }),
  cliTool(git, {
    name: "git_branch",
    description: "List branches, create the named one, or delete it if it is merged.",
    input: { name: branch.optional(), delete: z.boolean().optional() },
    examples: [{}, { name: "fix-limits" }],
    command(input) {
      if (input.delete && !input.name) throw new OpsbeltError("invalid", "Give the name of the branch to delete.");
      return ["branch", ...flag("--delete", input.delete), ...optional(input.name)];
    },
  }),
  cliTool(git, {
    name: "git_checkout",
    description: "Switch to a branch, or create one and switch to it.",
    input: { branch, create: z.boolean().optional() },
    examples: [{ branch: "fix-limits", create: true }],
    alwaysChanges: true,
    // Without the closing --, a name that is a path would throw that path's changes away.
    command: (input) => (input.create ? ["checkout", "-b", input.branch] : ["checkout", input.branch, "--"]),
  }),
  cliTool(git, {
    name: "git_pull",
    description: "Fetch a remote branch and merge it.",
    input: upstream,
    examples: [{ remote: "origin", branch: "main" }],
    alwaysChanges: true,
    command: (input) => ["pull", ...remoteAndBranch(input)],
  }),
  cliTool(git, {
    name: "git_push",
    description: "Push commits, never by force. The approver sees which.",
    input: upstream,
    examples: [{ remote: "origin", branch: "main" }],
    alwaysChanges: true,
    command: (input) => ["push", ...remoteAndBranch(input)],
  }),
];
