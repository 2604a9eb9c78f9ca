import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { chooseModel } from "../src/agent/model/choice.ts";
import { loadSettings } from "../src/config/settings.ts";
import { messageOf } from "../src/core/errors.ts";
import { table, visible } from "../src/core/text.ts";
import { type AgentAnswer, type Approver, createAgent, createRuntime } from "../src/index.ts";
import { enterLab } from "../test/lab/components/lab.ts";
import { scratch } from "../test/lab/components/process.ts";
import { crossBridge, openBridge } from "./bridge.ts";
import { SCENARIOS, type Scene } from "./scenarios.ts";

interface Score extends Pick<AgentAnswer, "status" | "reason" | "rounds" | "usage" | "text"> {
  incident: string;
  cause_named: boolean;
  /** Only with `--fix`. */
  resolved?: boolean;
  approvals: number;
}

const SOCKET = "model.sock";

const program = new Command("npm run eval --")
  .description("Stages incidents in the lab, and scores the configured model on them. It needs root.")
  .argument("[incidents...]", `of ${Object.keys(SCENARIOS).join(", ")}`, Object.keys(SCENARIOS))
  .option("--config <file>", "the configuration whose agent section is used")
  .option("--model <provider:model>", "in place of the configured model")
  .option("--fix", "ask for a repair too, and approve every request; use a machine that you can throw away")
  .option("--json", "print the scores, with the answers")
  .parse();
const flags = program.opts();
const names: string[] = program.processedArgs[0];
const refuse = (error: unknown): never => program.error(messageOf(error), { exitCode: 2 });
for (const name of names) if (!Object.hasOwn(SCENARIOS, name)) refuse(`There is no incident "${name}". See --help.`);

const settings = await loadSettings({ configFile: flags.config }).catch(refuse);
const choice = await (async () => chooseModel(settings, flags.model))().catch(refuse);
await enterLab((folder) => openBridge(join(folder, SOCKET), choice.baseUrl));
const baseUrl = await crossBridge(join(tmpdir(), SOCKET), choice.baseUrl);

const scores: Score[] = [];
for (const name of names) {
  console.error(`${name}: staging`);
  const scene = await (SCENARIOS[name] as () => Promise<Scene>)();
  const score = await attempt(name, scene).finally(scene.stop);
  console.error(visible(`${score.text || score.reason}\n`));
  scores.push(score);
  if (score.status === "failed") break;
}
console.log(flags.json ? JSON.stringify({ model: choice.name, scores }) : summary(scores));
process.exitCode = scores.some(({ status }) => status === "failed") ? 1 : 0;

async function attempt(name: string, { incident, config, env }: Scene): Promise<Score> {
  const { apiKey, keyVariable = "" } = choice;
  // The user's instructions and runbooks are about their own systems, so only the limits carry over.
  const { instructions: _instructions, runbooks: _runbooks, api_key_env: _variable, ...limits } = settings.agent;
  const agent = { ...limits, model: choice.name, base_url: baseUrl, ...(apiKey ? { api_key_env: keyVariable } : {}) };
  const home = scratch("eval");
  const runtime = await createRuntime({
    config: { ...config, mode: "strict", agent },
    env: { PATH: process.env.PATH, HOME: home, ...env, ...(apiKey ? { [keyVariable]: apiKey } : {}) },
    cwd: home,
  });
  let approvals = 0;
  const approver: Approver = () => {
    approvals++;
    return flags.fix
      ? { verdict: "approved", by: "eval" }
      : { verdict: "declined", by: "eval", note: "Only diagnose." };
  };
  try {
    const question = `${incident.symptom} ${flags.fix ? "Find the cause, and fix it." : "What is the cause?"}`;
    const { status, reason, rounds, usage, text } = await (await createAgent(runtime)).ask(question, {
      approver,
      onEvent: (event) => event.type === "call_finished" && console.error(visible(`  ${event.call.action}`)),
    });
    const named = text.toLowerCase().includes(incident.cause.toLowerCase());
    const repair = flags.fix ? { resolved: await incident.resolved() } : {};
    return { incident: name, cause_named: named, ...repair, rounds, usage, approvals, status, reason, text };
  } finally {
    await runtime.close();
  }
}

function summary(all: Score[]): string {
  const word = (yes: boolean | undefined): string => (yes === undefined ? "-" : yes ? "yes" : "no");
  const rows = all.map(({ incident, cause_named: named, resolved, rounds, usage, approvals, status }) =>
    [incident, word(named), word(resolved), rounds, usage.input_tokens, usage.output_tokens, approvals, status].map(
      String,
    ),
  );
  const header = ["Incident", "Cause named", "Resolved", "Rounds", "Tokens in", "Tokens out", "Approvals", "Status"];
  return `${choice.name}\n${table([header, ...rows])}`;
}
