import type { Settings } from "../../config/settings.ts";
import type { Check } from "../../core/check.ts";
import { clip } from "../../core/text.ts";
import { LocalExecutor } from "./executor.ts";
import { findProgram, missingProgram } from "./programs.ts";

const TIMEOUT_MS = 20_000;
/** The arguments that make each program print its version, and contact nothing. */
const VERSION_ARGUMENTS: Record<string, string[]> = {
  bash: ["--version"],
  ssh: ["-V"],
  git: ["--version"],
  kubectl: ["version", "--client"],
  helm: ["version", "--short"],
  docker: ["--version"],
  terraform: ["version"],
  aws: ["--version"],
};

export function checkPrograms(settings: Settings, signal: AbortSignal): Promise<Check[]> {
  const local = new LocalExecutor(settings);
  return Promise.all(
    Object.entries(VERSION_ARGUMENTS).map(async ([subject, args]): Promise<Check> => {
      const path = findProgram(settings, subject);
      if (!path) {
        const state = settings.programs[subject]?.path ? "failed" : "absent";
        return { subject, state, detail: missingProgram(settings, subject).message };
      }
      let printed = "";
      const sink = { write: (_stream: string, chunk: Uint8Array | string) => (printed += chunk.toString()) };
      const command = { kind: "argv" as const, argv: [subject, ...args], env: { CHECKPOINT_DISABLE: "1" } };
      const limited = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
      const ending = await local.run(command, { sink, signal: limited, change: false }).catch(() => undefined);
      const detail = `${clip(printed.trim().split("\n")[0] || "no answer", 100)} (${path})`;
      if (ending?.kind === "exited" && ending.code === 0) return { subject, state: "ok", detail };
      return {
        subject,
        state: "failed",
        detail,
        fix: `Reinstall it, or set programs.${subject}.path to a copy that works.`,
      };
    }),
  );
}
