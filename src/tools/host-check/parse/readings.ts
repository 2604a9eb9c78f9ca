import { visible } from "../../../core/text.ts";
import type { Readings } from "../report.ts";
import { LINE_BYTES, PROBE_SECONDS } from "../script.ts";
import { parseDisks } from "./disks.ts";
import { parseErrors, parseUnits } from "./logs.ts";
import { parsePorts } from "./ports.ts";
import { parseProcesses } from "./processes.ts";
import { parseSystem } from "./system.ts";

const HUNG_MOUNT = /^mount (.*)/;

/** Reads the script's output, or gives nothing when it is not the script's. */
export function parseReadings(output: string, redact: (text: string) => string): Readings | undefined {
  const sections = splitSections(output);
  if (!sections.has("begin")) return undefined;
  const linesOf = (tag: string): string[] => sections.get(tag) ?? [];
  // Log lines are shortened later on, and masking must come before any cut.
  const logOf = (tag: string): string[] => redact(linesOf(tag).join("\n")).split("\n").filter(Boolean);
  const unfinished = linesOf("begin").filter((label) => !linesOf("done").includes(label));
  const late = unfinished.filter((label) => !HUNG_MOUNT.test(label));
  const notChecked = late.map((section) => ({ section, reason: `no answer in ${PROBE_SECONDS} s`, timed_out: true }));

  function read<Value>(section: string, parse: (lines: string[]) => Value): Value | undefined {
    const reason = linesOf(section)
      .find((line) => line.startsWith("! "))
      ?.slice(2);
    if (reason) notChecked.push({ section, reason, timed_out: false });
    return reason || (late.includes(section) && !sections.has(section)) ? undefined : parse(linesOf(section));
  }

  const answers = [...sections].flatMap(([tag, lines]) => (tag.startsWith("disks") ? [lines] : []));
  const disks = parseDisks(answers, linesOf("mounts"));
  if (disks.length === 0 && !late.includes("disks")) {
    notChecked.push({ section: "disks", reason: "df listed none that can be written", timed_out: false });
  }
  read("more-mounts", () => undefined);
  return {
    ...parseSystem(linesOf("facts")),
    disks,
    hung_mounts: unfinished.flatMap((label) => HUNG_MOUNT.exec(label)?.[1] ?? []),
    processes: read("processes", parseProcesses),
    failed_units: read("units", (lines) => parseUnits(lines, (unit) => logOf(`said:${unit}`))),
    listening: read("ports", parsePorts),
    errors: read("errors", () => parseErrors(logOf("errors"))),
    not_checked: notChecked,
  };
}

function splitSections(output: string): Map<string, string[]> {
  const sections = new Map<string, string[]>();
  for (const raw of output.split(/\r?\n/)) {
    // The script cut this line. Half a credential would not be recognised, so the last word goes too.
    const line = Buffer.byteLength(raw) < LINE_BYTES ? raw : `${raw.slice(0, raw.lastIndexOf(" "))} …`;
    const space = line.indexOf(" ");
    if (space < 1) continue;
    sections.getOrInsert(line.slice(0, space), []).push(visible(line.slice(space + 1)));
  }
  return sections;
}
