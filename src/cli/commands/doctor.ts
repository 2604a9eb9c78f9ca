import type { Command } from "commander";
import type { Check } from "../../core/check.ts";
import { counted } from "../../core/text.ts";
import { stopSignal, withRuntime } from "../context.ts";
import { EXIT } from "../exit-status.ts";
import { print, printJson } from "../print.ts";

const LABELS: Record<Check["state"], string> = { ok: "ok  ", absent: "--  ", failed: "FAIL" };

export function defineDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check programs, hosts, services and the model, and say how to fix each failure")
    .option("--json", "print an array of {subject, state, detail, fix}")
    .action(async ({ json }, command: Command) => {
      const { diagnose } = await import("../diagnose.ts");
      await withRuntime(command, {}, async (runtime) => {
        const checks = await diagnose(runtime, stopSignal());
        const failures = checks.filter(({ state }) => state === "failed").length;
        if (json) printJson(checks);
        else
          print(
            `${checks.map(wordCheck).join("\n")}\n\n${failures ? `${counted(failures, "check")} failed.` : "Nothing is wrong."}`,
          );
        process.exitCode = failures > 0 ? EXIT.failed : EXIT.ok;
      });
    });
}

function wordCheck({ subject, state, detail, fix }: Check): string {
  return `${LABELS[state]}  ${`${subject}: ${detail}${fix ? `\n${fix}` : ""}`.replaceAll("\n", "\n      ")}`;
}
