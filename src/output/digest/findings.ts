import { clip } from "../../core/text.ts";
import { fitting, sizeOf } from "../strings.ts";
import { type Message, wording } from "./prefix.ts";
import { findKeyword, type Severity } from "./severity.ts";
import { clipAround, clipMiddle, FEW_WORDS, gist } from "./shorten.ts";
import { condense, type TraceLine } from "./traces.ts";

/** One real line or stack trace, standing for `count` like it. */
export interface Finding {
  text: string;
  line: number;
  count: number;
  severity: Severity;
  message?: Message;
  trace?: TraceLine[];
  /** The message's constant words. */
  tokens?: string[];
  /** For each other wording that it stands for, the word that differs. */
  variants?: string[];
}

/** How much of a finding is shown: the line as it is, the line without its prefix, or so many of its words. */
export type Detail = "whole" | "message" | number;

export const DETAILS: readonly Detail[] = ["whole", "message", 24, 18, 14, 12, 10, FEW_WORDS, FEW_WORDS - 1];
const SEVERITY_NAMES = ["", "Hints:", "Warnings:", "Errors:", "Fatal:"];

function show(finding: Finding, detail: Detail): string {
  const { variants } = finding;
  if (!variants) return showOne(finding, detail);
  const words = typeof detail === "number" ? "" : clip([...new Set(variants)].filter(Boolean).join(" "), 200);
  return `${showOne(finding, detail)} (+${variants.length} alike${words && `: ${words}`})`;
}

function showOne({ text, line, count, message, trace }: Finding, detail: Detail): string {
  const label = `L${line}${count > 1 ? ` ×${count}` : ""}`;
  if (trace) {
    const lines = detail === "whole" ? trace : condense(trace, detail === "message" ? 4 : 1);
    const isBrief = typeof detail === "number" && detail < 18;
    const shown = lines.filter(({ isFrame }) => !(isBrief && isFrame));
    return `${label} ${shown.map((part) => clipMiddle(part.text, isBrief ? 160 : 400)).join("\n")}`;
  }
  if (detail === "whole") return `${label} ${text}`;
  if (!message) return `${label} ${clipAround(text, detail === "message" ? 300 : 12 * detail, findKeyword(text))}`;
  if (detail !== "message") return `${label} ${gist(message, detail)}`;
  const rest = [message.level, message.source, wording(message)].filter(Boolean).join(" ");
  return `${label} ${clipAround(rest, 300, findKeyword(rest))}`;
}

/** The findings in this order. Where their levels are cut off, headings take their place. */
export function listed(findings: readonly Finding[], detail: Detail): string[] {
  return findings.flatMap((finding, index) => {
    const isNewLevel =
      typeof detail === "number" && finding.severity > 1 && finding.severity !== findings[index - 1]?.severity;
    return isNewLevel ? [SEVERITY_NAMES[finding.severity] ?? "", show(finding, detail)] : show(finding, detail);
  });
}

/** All the findings, in the first of these details that lets them fit. */
export function listedWithin(findings: readonly Finding[], room: number, details = DETAILS): string[] | undefined {
  if (findings.length * 8 > room) return undefined;
  for (const detail of details) {
    const lines = listed(findings, detail);
    if (sizeOf(lines) <= room) return lines;
  }
  return undefined;
}

/** How many of the findings fit in this detail. */
export function countFitting(findings: readonly Finding[], room: number, detail: Detail): number {
  return fitting(
    findings.slice(0, Math.max(0, room / 8)).map((finding) => show(finding, detail)),
    room,
  ).length;
}

/** A heading and as many findings as fit under it; nothing when none does. */
export function section(heading: string, findings: readonly Finding[], room: number): string[] {
  const left = room - heading.length - 1;
  const all = listedWithin(findings, left, DETAILS.slice(0, 4));
  const lines = all ?? listed(findings.slice(0, countFitting(findings, left - 20, "message")), "message");
  const more = lines.length < findings.length ? [`… and ${findings.length - lines.length} more`] : [];
  return lines.length === 0 ? [] : [heading, ...lines, ...more];
}
