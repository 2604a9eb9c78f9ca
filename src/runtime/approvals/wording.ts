import { clip, visible } from "../../core/text.ts";
import { describeTarget } from "../action.ts";
import type { ApprovalRequest } from "./request.ts";

/** The question as a person reads it, safe to print. Quoted text is indented, so it cannot pose as a heading. */
export function wordRequest(request: ApprovalRequest): string {
  const { caller, tool, risk, target, action, reasons, preview } = request;
  const isAboutAll = reasons.every(({ text }) => text === action);
  const why = isAboutAll ? reasons.map(({ reason }) => oneLine(reason)) : wordReasons(reasons);
  const lines = [
    oneLine(`${caller} wants to run a ${risk}-risk ${tool} call.`),
    oneLine(`Target: ${describeTarget(target)}`),
    ...(preview ? ["Preview:", indent(preview)] : []),
    "Action:",
    indent(action),
    "Why it asks:",
    ...why.map((line) => `  ${line}`),
  ];
  return visible(lines.join("\n"));
}

/** One line for each: the part, and what it does. */
export function wordReasons(reasons: ApprovalRequest["reasons"]): string[] {
  return reasons.map(({ text, reason }) => oneLine(`${clip(text, 200)}: ${reason}`));
}

function oneLine(text: string): string {
  return text.replaceAll("\n", "\\n");
}

function indent(text: string): string {
  return `  | ${text.trimEnd().replaceAll("\n", "\n  | ")}`;
}
