import { z } from "zod";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import type { DeclaredEffect } from "../../core/plan.ts";
import { knownHosts } from "../../exec/ssh/hosts.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";

const EFFECT: DeclaredEffect = {
  kind: "declared",
  summary: "read disks, memory, load, processes, failed units, listening ports and recent errors",
  risk: "safe",
  reason: "only reads",
};

const hostCheck = defineTool({
  name: "host_check",
  description:
    "Start here when a machine has trouble. Read-only check of disks, memory, load, top processes, " +
    "failed units, ports and recent errors; findings first.",
  input: z.object({
    host: z.string().min(1).optional().describe("SSH host, group or comma list. Default: this machine"),
  }),
  examples: [{}],
  timeout: 60,
  readOnly: true,
  async plan({ host: asked }, { settings, ssh }) {
    const meansHere = asked !== undefined && /^local(host)?$/i.test(asked) && !knownHosts(settings).includes(asked);
    const host = meansHere && !isOff("shell", settings) ? undefined : asked;
    if (host !== undefined && isOff("ssh", settings)) {
      throw new OpsbeltError("invalid", "The toolset ssh is off, so only this machine can be checked. Leave host out.");
    }
    const isHere = host === undefined && !isOff("shell", settings);
    return { target: isHere ? {} : { hosts: await ssh.resolve(host) }, effects: [EFFECT] };
  },
  async run({ target }, context) {
    const { checkHosts } = await import("./check.ts");
    return checkHosts(
      target.hosts?.map(({ name }) => name),
      context,
    );
  },
});

/** The tool belongs to two toolsets, and reaches only as far as those that are on. */
function isOff(toolset: "shell" | "ssh", { toolsets, tools }: Settings): boolean {
  return !tools && toolsets !== undefined && !toolsets.includes(toolset) && !toolsets.includes("all");
}

export const tools: Tool[] = [hostCheck];
