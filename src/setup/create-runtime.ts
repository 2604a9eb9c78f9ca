import { loadSettings, type SettingsOptions } from "../config/settings.ts";
import { openRuntime } from "../runtime/runtime.ts";
import type { Tool } from "../runtime/tool.ts";
import type { Runtime } from "../runtime/types.ts";
import { openToolbox } from "./toolbox.ts";

export interface RuntimeOptions extends SettingsOptions {
  /** Your own tools, from `defineTool`. They take the same path as the built-in ones. */
  customTools?: Tool[] | undefined;
  /** The name in the audit. Default: `library`. */
  caller?: string | undefined;
  /** The one tool that will be called, when that is known: other MCP servers are then not started. */
  onlyCalls?: string | undefined;
}

/** Rejects with `OpsbeltError` when the configuration is wrong. */
export async function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const settings = await loadSettings(options);
  const toolbox = await openToolbox(settings, options.customTools ?? [], options.onlyCalls);
  return openRuntime(settings, toolbox, options.caller ?? "library");
}
