import { z } from "zod";
import { knownHosts } from "../../exec/ssh/hosts.ts";
import { defineTool } from "../../runtime/tool.ts";
import { commandFields } from "../fields.ts";

const TIMEOUT_SECONDS = 60;

export const sshExecute = defineTool({
  name: "ssh_execute",
  description: "Run a shell command on SSH hosts.",
  input: z.strictObject({
    command: z.string().min(1),
    host: z.string().optional().describe("A host, a group or a comma list"),
    ...commandFields(TIMEOUT_SECONDS),
  }),
  timeout: TIMEOUT_SECONDS,
  available: (settings) => knownHosts(settings).length > 0,
  async plan({ command, host, cwd, timeout }, { ssh }) {
    const target = { hosts: await ssh.resolve(host), cwd };
    return { target, effects: [{ kind: "script", script: command }], detail: { script: command }, timeout };
  },
  async run({ target, detail }, { ssh, capture, signal, change }) {
    const host = target.hosts?.[0]?.name ?? "";
    return { ending: await ssh.run(host, { ...detail, cwd: target.cwd }, { sink: capture, signal, change }) };
  },
});
