import type { Command } from "commander";
import type { Settings, SettingsOptions } from "../config/settings.ts";
import type { Runtime } from "../runtime/types.ts";
import type { RuntimeOptions } from "../setup/create-runtime.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Adds `--toolsets` and `--tools` to a command. */
export function withToolOptions(command: Command): Command {
  const list = (text: string): string[] => text.split(",").flatMap((name) => name.trim() || []);
  return command
    .option("--toolsets <a,b>", "use these toolsets, whatever the configuration says", list)
    .option("--tools <a,b>", "use exactly these tools; * matches any text", list);
}

function settingsOptions(command: Command): SettingsOptions {
  const { config, mode, toolsets, tools } = command.optsWithGlobals();
  return { configFile: config, mode, toolsets, tools };
}

export async function settingsFor(command: Command): Promise<Settings> {
  const { loadSettings } = await import("../config/settings.ts");
  return loadSettings(settingsOptions(command));
}

/** Opens the runtime that a command's options describe, and closes it after the work. */
export async function withRuntime(
  command: Command,
  options: RuntimeOptions,
  work: (runtime: Runtime) => void | Promise<void>,
): Promise<void> {
  const { createRuntime } = await import("../setup/create-runtime.ts");
  const runtime = await createRuntime({ caller: "cli", ...settingsOptions(command), ...options });
  try {
    await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Aborts on Ctrl-C or a request to end. A second one of the same kind ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) process.once(name, () => controller.abort());
  return controller.signal;
}
