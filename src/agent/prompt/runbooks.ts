import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";

const RUNBOOK_NAME = /^(?!(.*\/)?\.).*\.(md|markdown|txt)$/i;

/** The configured runbooks. Together they may take about a third of the context. */
export function readRunbooks(settings: Settings): { name: string; text: string }[] {
  const limit = settings.agent.context_tokens;
  let bytes = 0;

  function read(file: string, name: string): { name: string; text: string } {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error(`${file} is not a file`);
    bytes += stats.size;
    if (bytes > limit) {
      throw new Error(`with ${name} they pass ${counted(limit, "byte")}, the limit that agent.context_tokens sets`);
    }
    const text = new TextDecoder().decode(readFileSync(file));
    if (text.includes("\0")) throw new Error(`${file} is not UTF-8 text`);
    return { name, text: text.replaceAll("\r\n", "\n").trim() };
  }

  return settings.agent.runbooks.flatMap((written, index) => {
    const path = configuredPath(settings, written);
    try {
      if (!statSync(path).isDirectory()) return read(path, basename(path));
      const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) => RUNBOOK_NAME.test(name));
      if (names.length === 0) throw new Error(`${path} has no .md or .txt file`);
      return names.sort().map((name) => read(join(path, name), name));
    } catch (error) {
      const where = settings.locate(["agent", "runbooks", index]);
      throw new OpsbeltError("invalid", `${where}: cannot use the runbooks: ${messageOf(error)}. Fix agent.runbooks.`);
    }
  });
}
