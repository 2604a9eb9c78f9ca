import type { CallEntry } from "../../agent/transcript.ts";
import { wordDuration, wordOutcome } from "../../agent/wording.ts";
import { clip, counted, visible } from "../../core/text.ts";
import { describeTarget } from "../../runtime/action.ts";
import { cell } from "../print.ts";
import { type Format, type Paint, RISK_FORMATS } from "./style.ts";

const INDENT = " ".repeat(9);
const NAMED_HOSTS = 3;
const CHANGE_LENGTH = 600;

/** A call that is under way, and its latest line of output. */
export function runningLines(call: CallEntry, progress: string | undefined, spinner: string, paint: Paint): string[] {
  const seconds = Math.floor((Date.now() - Date.parse(call.time)) / 1000);
  const line = `${paint("cyan", spinner)} ${describe(call, paint)}${paint("dim", seconds > 0 ? ` · ${seconds} s` : "")}`;
  return progress && progress !== "Running" ? [line, INDENT + paint("dim", fitted(progress))] : [line];
}

/** A call that has ended, and why when it did not go well. `verbose` shows all that the model got. */
export function finishedLines(call: CallEntry, verbose: boolean, paint: Paint): string[] {
  const { result, approval, duration_ms: ms = 0 } = call;
  const status = result?.status ?? "error";
  const ran = status !== "denied" && status !== "pending";
  const [mark, format]: [string, Format] =
    status === "ok" ? ["✓", "green"] : ["✗", status === "failed" ? "yellow" : "red"];
  const facts = [
    approval?.verdict === "approved" ? paint("dim", "approved") : "",
    status === "ok" ? "" : paint(format, wordOutcome(call)),
    ran ? paint("dim", wordDuration(ms)) : "",
  ];
  const head = [`${paint(format, mark)} ${describe(call, paint)}`, ...facts.filter(Boolean)].join(paint("dim", " · "));
  const details = verbose
    ? visible(result?.text.replaceAll("\r\n", "\n") ?? "").split("\n")
    : explain(call).map(fitted);
  return [head, ...details.map((line) => INDENT + paint("dim", line))];
}

function fitted(detail: string): string {
  return clip(cell(detail), (process.stderr.columns || Number.POSITIVE_INFINITY) - INDENT.length - 1);
}

function explain({ result, approval }: CallEntry): string[] {
  if (!result || result.status === "ok" || approval?.verdict === "declined") return [];
  if (result.approval_id) return [`To allow it: opsbelt approve ${result.approval_id}`];
  const lines = result.text.split("\n").filter((line) => line.trim() && !/^\[\w+(=.*)?\]$/.test(line));
  if (result.status === "denied") return lines.slice(1, 2);
  return lines.slice(result.status === "failed" ? -1 : -2);
}

function describe({ tool, risk, target, action }: CallEntry, paint: Paint): string {
  const level = risk ? paint(RISK_FORMATS[risk], risk.padEnd(6)) : " ".repeat(6);
  // A tool with no effects, or a call that was not understood, has only arguments to show.
  if (!target || action.startsWith("{")) return `${level} ${cell(`${tool} ${action}`)}`;
  const { user: _user, cwd: _cwd, hosts, ...scopes } = target;
  const many = hosts && hosts.length > NAMED_HOSTS;
  const place = many ? counted(hosts.length, "host") : describeTarget({ ...scopes, ...(hosts ? { hosts } : {}) });
  // A change that ran unasked is seen only here, so it gets more than one cell's room.
  const shown = risk === "safe" ? cell(action) : clip(visible(action), CHANGE_LENGTH).replaceAll("\n", `\n${INDENT}`);
  return `${level} ${paint("bold", clip(cell(place.replace(/^this machine(, )?/, "") || "local"), 60))}  ${shown}`;
}
