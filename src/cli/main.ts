import { Command, CommanderError } from "commander";
import { codeOf, messageOf, OpsbeltError } from "../core/errors.ts";
import { ownHeap } from "../core/heap.ts";
import { VERSION } from "../core/version.ts";
import { defineAnalyze } from "./commands/analyze.ts";
import { defineApprovals } from "./commands/approvals.ts";
import { defineAsk } from "./commands/ask.ts";
import { defineAudit } from "./commands/audit.ts";
import { defineCall } from "./commands/call.ts";
import { defineCheck } from "./commands/check.ts";
import { defineDoctor } from "./commands/doctor.ts";
import { defineMcp } from "./commands/mcp.ts";
import { defineRisk } from "./commands/risk.ts";
import { defineServe } from "./commands/serve.ts";
import { defineTools } from "./commands/tools.ts";
import { EXIT, exitStatusOfFault } from "./exit-status.ts";
import { warn } from "./print.ts";

const program = new Command("opsbelt")
  .description("Graded, approved and audited tools through which an AI agent operates real infrastructure.")
  .version(VERSION)
  .option("--config <file>", "the configuration file")
  .option("--mode <mode>", "readonly, strict or balanced")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

// Each command imports what it needs when it runs, so that the others cost nothing at start-up.
const commands = [
  defineCheck,
  defineMcp,
  defineCall,
  defineAsk,
  defineServe,
  defineRisk,
  defineAnalyze,
  defineTools,
  defineApprovals,
  defineAudit,
  defineDoctor,
];
for (const define of commands) define(program);

// A reader that leaves early, such as `head`, must not cut a running change short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (codeOf(error) !== "EPIPE" && codeOf(error) !== "EIO") throw error;
  });
}

ownHeap();
program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return;
  }
  warn(`opsbelt: ${messageOf(error)}`);
  process.exitCode = error instanceof OpsbeltError ? exitStatusOfFault(error.fault) : EXIT.failed;
});
