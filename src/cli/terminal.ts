import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { ReadStream } from "node:tty";
import type { Settings } from "../config/settings.ts";
import { INSIDE_CALL } from "../exec/quiet-env.ts";
import type { ApprovalRequest, Approver } from "../runtime/approvals/request.ts";
import { wordRequest } from "../runtime/approvals/wording.ts";
import { paintFor, RISK_FORMATS } from "./chat/style.ts";

interface TerminalOptions {
  /** The terminal's input, when the caller holds it open. */
  input?: ReadStream;
  /** For questions that come unannounced: a "y" typed before one is shown must not answer it. */
  dropTypeAhead?: boolean;
}

const DRAIN_MS = 10;

/** Whether a person can be asked, also when stdin is a pipe. */
export function hasTerminal({ env }: Settings): boolean {
  return !env[INSIDE_CALL] && Boolean(process.stdin.isTTY || process.stderr.isTTY);
}

export function terminalInput(): ReadStream {
  return process.stdin.isTTY ? process.stdin : new ReadStream(openSync("/dev/tty", "r"));
}

/** Asks at the terminal. Nothing when there is none. */
export function terminalApprover(settings: Settings, options: TerminalOptions = {}): Approver | undefined {
  if (!hasTerminal(settings)) return undefined;
  const by = `${settings.user} at the terminal`;
  return async (request, signal) => {
    const again = request.repeatable ? `, [a] yes and again for ${settings.approvals.grant_minutes} min` : "";
    const question = `${paintFor(process.stderr)("bold", "Approve?")} [y] yes${again}, [n] no, or a note to decline with: `;
    const typed = await askLine(`\n${painted(request)}\n\n`, question, signal, options);
    if (typed === undefined) return { verdict: "unanswered" };
    if (/^y(es)?$/i.test(typed)) return { verdict: "approved", by };
    if (/^a(gain)?$/i.test(typed) && request.repeatable) return { verdict: "approved", by, again: true };
    return { verdict: "declined", by, note: /^(no?)?$/i.test(typed) ? undefined : typed };
  };
}

/** The request with its level, its action and a preview's added and removed lines in colour. */
function painted(request: ApprovalRequest): string {
  const paint = paintFor(process.stderr);
  let section = "";
  const lines = wordRequest(request)
    .split("\n")
    .map((line, index) => {
      if (index === 0) return paint("bold", paint(RISK_FORMATS[request.risk], line));
      if (!line.startsWith(" ")) section = line;
      if (line.startsWith("Target:") || (section === "Action:" && line !== section)) return paint("bold", line);
      if (section !== "Preview:" || !/^ {2}\| [+-]/.test(line)) return line;
      return paint(line.startsWith("  | +") ? "green" : "red", line);
    });
  return lines.join("\n");
}

/** One typed line; nothing when the input ends or the signal aborts. */
async function askLine(
  preamble: string,
  question: string,
  signal: AbortSignal,
  { input: held, dropTypeAhead }: TerminalOptions,
): Promise<string | undefined> {
  const input = held ?? terminalInput();
  if (!input.readable) return undefined;
  if (dropTypeAhead) await drain(input);
  // The terminal's own line editing is enough, and it keeps Ctrl-C a signal.
  const lines = createInterface({ input, output: process.stderr, terminal: false });
  process.stderr.write(preamble);
  try {
    const ended = new Promise<undefined>((resolve) => lines.once("close", () => setImmediate(resolve, undefined)));
    return (await Promise.race([lines.question(question, { signal }).catch(() => undefined), ended]))?.trim();
  } finally {
    lines.close();
    if (input !== process.stdin && !held) input.destroy();
    process.stderr.write("\n");
  }
}

/** Raw mode also hands over a line that was begun and not entered. */
async function drain(input: ReadStream): Promise<void> {
  const ignore = (): void => {};
  input.setRawMode(true).on("data", ignore).resume();
  await sleep(DRAIN_MS);
  // On a busy machine the timer can come before the input is first polled.
  await new Promise(setImmediate);
  input.off("data", ignore).setRawMode(false);
}
