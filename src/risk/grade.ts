import { messageOf, OpsbeltError } from "../core/errors.ts";
import type { Effect, FileEffect, HttpEffect } from "../core/plan.ts";
import { shellJoin } from "../core/text.ts";
import type { Verdict } from "../core/verdict.ts";
import type { GradeContext } from "./context.ts";
import { Finding, flag } from "./finding.ts";
import { type Frame, rootFrame } from "./frame.ts";
import { read } from "./paths/read.ts";
import { write } from "./paths/write.ts";
import { runCommand } from "./program/run.ts";
import { Report } from "./report.ts";
import { gradeRequest } from "./request.ts";
import { checkLength, tooComplex } from "./shell/parser.ts";
import { walkText } from "./shell/walk.ts";
import { literal } from "./value.ts";

export type { GradeContext };

/** Words that every shell, and a forced command, reads in the same way. */
const PLAIN = /^(?![ ]*\w+=)(?!.* =)[\w@+=:,./ -]*$/;

/** Grades what a plan would do. It runs nothing, and throws only when the input is past the limits of size or nesting. */
export function gradeEffects(effects: Effect[], context: GradeContext): Verdict {
  const report = new Report(context);
  for (const effect of effects) {
    try {
      gradeEffect(effect, report);
    } catch (error) {
      if (error instanceof OpsbeltError) throw error;
      if (error instanceof RangeError) throw tooComplex("it is nested too deeply, or an expression is too long");
      const text = effect.kind === "script" ? effect.script : JSON.stringify(effect);
      report.add({ text, risk: "high", reason: `could not be graded (${messageOf(error)})` });
    }
  }
  return report.verdict();
}

function gradeEffect(effect: Effect, report: Report): void {
  const frame = rootFrame(report);
  if (effect.kind === "script") gradeScript(effect.script, frame);
  else if (effect.kind === "file") gradeFile(effect, report);
  else if (effect.kind === "http") gradeHttp(effect, frame);
  else if (effect.kind === "declared") report.add({ text: effect.summary, risk: effect.risk, reason: effect.reason });
  else {
    const text = literal(shellJoin(effect.argv));
    checkLength(text);
    runCommand(effect.argv.map(literal), text, { ...frame, stdin: effect.stdin && literal(effect.stdin) });
  }
}

function gradeScript(script: string, frame: Frame): void {
  const { report } = frame;
  walkText(literal(script), frame);
  if (PLAIN.test(script.trim())) return;
  if (report.syntax === "plain") report.syntax = "posix";
  if (report.context.shell === "unknown") {
    flag(
      frame,
      script,
      "high",
      "is more than plain words, and the host's shell is unknown and may read it differently",
    );
  }
}

function gradeFile({ access, path, realPath, exists }: FileEffect, report: Report): void {
  // The tool has already looked, so its facts stand in for an inspection.
  const looked = new Report({ ...report.context, inspect: () => ({ type: exists ? "file" : "missing", realPath }) });
  const finding = new Finding(rootFrame(looked), `${access} ${path}`);
  if (access === "write") write(finding, literal(path));
  else if (access === "read") read(finding, literal(path));
  report.readsCredentials ||= finding.revealsCredentials;
  report.add(finding.toPart());
}

function gradeHttp(effect: HttpEffect, frame: Frame): void {
  const finding = new Finding(frame, `${effect.method.toUpperCase()} ${effect.url}`);
  const headers = Object.entries(effect.headers ?? {}).map(([name, value]) => literal(`${name}: ${value}`));
  gradeRequest(finding, { ...effect, url: literal(effect.url), headers, data: [] });
  frame.report.add(finding.toPart());
}
