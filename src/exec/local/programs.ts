import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";

const STAND_INS: Record<string, string[]> = { terraform: ["tofu"] };

/** Where a program is: its configured path, else the first on PATH. */
export function findProgram(settings: Settings, name: string): string | undefined {
  const configured = settings.programs[name]?.path;
  if (configured) return [configuredPath(settings, configured)].find(isExecutable);
  if (name.includes("/")) return name;
  // A relative entry would let the working folder supply the program.
  const folders = (settings.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const names = [name, ...(STAND_INS[name] ?? [])];
  return names.flatMap((each) => folders.map((folder) => join(folder, each))).find(isExecutable);
}

export function missingProgram(settings: Settings, name: string): OpsbeltError {
  const configured = settings.programs[name]?.path;
  const message = configured
    ? `${name} is not at ${configured}, or may not be run. Correct programs.${name}.path in the configuration.`
    : `${name} was not found on PATH (${settings.env.PATH ?? "not set"}). Install it, or set programs.${name}.path in the configuration.`;
  return new OpsbeltError("missing", message);
}

function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
