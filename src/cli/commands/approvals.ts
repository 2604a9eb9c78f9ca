import type { Command } from "commander";

type Actions = typeof import("../approval-actions.ts");
const actions = (): Promise<Actions> => import("../approval-actions.ts");

export function defineApprovals(program: Command): void {
  program
    .command("approvals")
    .description("list pending approvals and standing grants")
    .option("--json", "print {pending, grants}")
    .action(async ({ json }, command: Command) => (await actions()).list(command, json));
  program
    .command("approve")
    .description("look at a pending call and approve it; needs a terminal")
    .argument("<id>")
    .action(async (id: string, _flags, command: Command) => (await actions()).approve(command, id));
  program
    .command("reject")
    .alias("revoke")
    .description("decline a pending call, or revoke a grant")
    .argument("<id>")
    .option("--note <text>", "tell the model why")
    .action(async (id: string, { note }, command: Command) => (await actions()).reject(command, id, note));
}
