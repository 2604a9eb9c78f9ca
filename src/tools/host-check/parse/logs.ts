import type { Errors, LogMessage, Unit } from "../report.ts";

/** Name, load state, active state, sub-state. Older systemd puts a mark in front even when told to be plain. */
const UNIT_ROW = /^(?:[*●] +)?(\S+\.[a-z]+) +\S+ +\S+ +(\S+)/;
/** An ISO or a syslog time, then the host's name. */
const STAMP = /^(?:\d{4}-\d\d-\d\dT|[A-Z][a-z]{2} +\d+ )(\d\d:\d\d:\d\d)\S* \S+ /;
const TROUBLE = /err|fail|fatal|emerg|panic|denied|cannot|could not|exception|no such|not found/i;

export function parseUnits(lines: string[], logOf: (unit: string) => string[]): Unit[] {
  return lines.flatMap((line) => {
    const [, name, state] = UNIT_ROW.exec(line) ?? [];
    if (!name) return [];
    const messages = fold(logOf(name));
    // A program that retries repeats the cause, and ends with a line that only says it gave up.
    const troubles = messages.filter(({ message }) => TROUBLE.test(message)).sort((a, b) => b.count - a.count);
    return {
      name,
      state: state === "auto-restart" ? "restarting" : "failed",
      said: (troubles[0] ?? messages[0])?.message,
    };
  });
}

export function parseErrors([first = "", ...lines]: string[]): Errors {
  const source = first.replace(/^from /, "");
  // The journal indents the further lines of one message.
  const entries = lines.filter((line) => !line.startsWith(" ") && !line.startsWith("-- "));
  // The journal's hour needs no date. A file's lines may be days old, so they keep theirs.
  return { source, messages: fold(source === "journal" ? entries.map((line) => line.replace(STAMP, "$1 ")) : entries) };
}

/** Counts lines that differ only in their numbers as one, newest first. */
function fold(lines: string[]): LogMessage[] {
  const folded = new Map<string, LogMessage>();
  for (const message of lines.toReversed()) {
    const key = message.replace(STAMP, "").replace(/\b[0-9a-f]{8,}\b|\d+/gi, "0");
    folded.getOrInsert(key, { message, count: 0 }).count++;
  }
  return [...folded.values()];
}
