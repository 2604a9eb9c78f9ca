import { flag } from "../finding.ts";
import type { Frame } from "../frame.ts";

/** Notes syntax that only bash has. `misread` says that sh would not reject it, but run something else. */
export function bashOnly(frame: Frame, text: string, misread = false): void {
  if (frame.wrappers.length === 0) frame.report.syntax = "bash";
  if (frame.dialect === "sh" || (frame.dialect === "maybe-sh" && misread)) {
    flag(frame, text, "high", "is bash's own syntax, and the shell that runs it may read it differently");
  }
}

export function sourceOf(frame: Frame, node: { pos: number; end: number }): string {
  return frame.source.slice(node.pos, node.end);
}
