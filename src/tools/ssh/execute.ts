import { z } from "zod";
import { knownHosts } from "../../exec/ssh/hosts.ts";
import { checkScript } from "../../exec/ssh/script.ts";
import { describeHosts } from "../../exec/ssh/select.ts";
import { defineTool } from "../../runtime/tool.ts";
import { commandFields } from "../fields.ts";
import { type Answer, answerOf } from "./answer.ts";
import { fanOut, rollOut } from "./fleet.ts";
import { reportFleet } from "./report.ts";
import { offersPassword } from "./sudo.ts";

const TIMEOUT_SECONDS = 60;
const NAMES_IN_DESCRIPTION = 30;

export const sshExecute = defineTool({
  name: "ssh_execute",
  description:
    "Run a bash command on SSH hosts, in a fresh shell with no terminal. On several hosts, reads run in parallel and equal answers are folded; changes go to one host first and stop at the first failure.",
  input: z.strictObject({
    command: z.string().min(1),
    host: z.string().optional().describe("A host, a group or a comma list. Optional when there is only one host"),
    ...commandFields(TIMEOUT_SECONDS),
  }),
  examples: [{ host: "web1", command: "df -h" }],
  timeout: TIMEOUT_SECONDS,
  available: (settings) => knownHosts(settings).length > 0,
  describe: (settings) => (knownHosts(settings).length > 0 ? describeHosts(settings, NAMES_IN_DESCRIPTION) : ""),

  async plan({ command: script, host, cwd, timeout }, { ssh, settings }) {
    const hosts = await ssh.resolve(host);
    const names = hosts.map(({ name }) => name);
    checkScript(settings, names, script, cwd);
    return { target: { hosts, cwd }, effects: [{ kind: "script", script }], detail: { script, names }, timeout };
  },

  async run({ target: { cwd }, detail: { script, names } }, context) {
    const { ssh, capture, signal, change, unreachable, verdict } = context;
    const command = { script, cwd, sudo: offersPassword(verdict, script) };
    const [only] = names;
    if (only !== undefined && names.length === 1) {
      return { ending: unreachable.get(only) ?? (await ssh.run(only, command, { sink: capture, signal, change })) };
    }
    const captures = new Map();
    const runOne = (host: string): Promise<Answer> => answerOf(host, command, context, captures);
    const succeeded = ({ summary }: Answer): boolean => summary.status === "ok";
    const answers = await (change ? rollOut(names, context, runOne, succeeded) : fanOut(names, context, runOne));
    return reportFleet(names, answers, context);
  },
});
