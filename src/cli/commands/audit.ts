import { type Command, Option } from "commander";
import { RISKS } from "../../core/risk.ts";

type Actions = typeof import("../audit-actions.ts");
const actions = (): Promise<Actions> => import("../audit-actions.ts");

export function defineAudit(program: Command): void {
  const audit = program
    .command("audit")
    .description("show the audit trail, oldest first")
    .option("--json", "print one JSON array")
    .option("--since <time>", "such as 2h, 7d or 2027-01-02T03:00Z")
    .option("--until <time>")
    .option("--caller <name>", "* matches any text, as in --tool and --host")
    .option("--tool <name>")
    .option("--host <name>", 'a host, a service, or "local"')
    .addOption(oneOf("--risk <level>", RISKS, "this level and above"))
    .addOption(oneOf("--decision <decision>", ["allow", "ask", "deny", "invalid", "undecided"]))
    .addOption(oneOf("--outcome <outcome>", ["not_started", "started", "finished", "stopped", "unknown"]))
    .option("--grep <text>", "text anywhere in the record")
    .option("--limit <n>", "the newest so many (default: 50, or all with --json)")
    .action(async (flags, command: Command) => (await actions()).show(command, flags));
  audit
    .command("verify")
    .description("check that no record was edited or removed")
    .action(async (_flags, command: Command) => (await actions()).verify(command));
}

function oneOf(flags: string, choices: readonly string[], description = ""): Option {
  const option = new Option(flags, description).choices(choices);
  const check = option.parseArg;
  return option.argParser((value: string) => check?.(value.toLowerCase(), undefined));
}
