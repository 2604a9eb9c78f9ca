import { z } from "zod";
import { splitWords } from "../../risk/shell/split.ts";

/** A value that stands alone on a command line, where a leading dash would make it a flag. */
export const operand = z.string().regex(/^[^-]/, "must not be empty or start with a dash");

export const commandLine = z
  .string()
  .trim()
  .min(1)
  .describe("A program and its arguments. Pipes and variables run in sh");

/** `--name=value` as one word, so that the value is never read as a flag. Nothing for a value that is absent or false. */
export function flag(name: string, value: string | number | boolean | undefined | string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((each) => flag(name, each));
  if (value === undefined || value === false || value === "") return [];
  return [value === true ? name : `${name}=${value}`];
}

export function optional(value: string | undefined): string[] {
  return value === undefined ? [] : [value];
}

/** `name=value` for each entry, in a fixed order: an approval is bound to the exact command. */
export function assignments(values: Record<string, unknown> = {}): string[] {
  const text = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(values)
    .map(([name, value]) => `${name}=${text(value)}`)
    .sort();
}

/** The argv for a command inside a container. Many images have no shell, so one is used only when it is needed. */
export function containerCommand(command: string): string[] {
  const unquoted = command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, (quoted) =>
    quoted.startsWith('"') && /[$`]/.test(quoted) ? "$" : "",
  );
  return /[|&;<>()$`*?~\n]|^(?:\w+=|-)/.test(unquoted) ? ["sh", "-c", command] : splitWords(command);
}
