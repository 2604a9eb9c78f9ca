import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ReadStream } from "node:tty";
import type { Settings } from "../config/settings.ts";
import { INSIDE_CALL } from "../exec/quiet-env.ts";
import type { Approver } from "../runtime/approvals/request.ts";
import { wordRequest } from "../runtime/approvals/wording.ts";

/** Asks at the terminal, also when stdin is a pipe. Nothing when there is no terminal. */
export function terminalApprover({ user, approvals, env }: Settings): Approver | undefined {
  if (env[INSIDE_CALL] || !(process.stdin.isTTY || process.stderr.isTTY)) return undefined;
  const by = `${user} at the terminal`;
  return async (request, signal) => {
    const again = request.repeatable ? `, [a] yes and again for ${approvals.grant_minutes} min` : "";
    const typed = await askLine(
      `\n${wordRequest(request)}\n\n`,
      `Approve? [y] yes${again}, [n] no, or a note to decline with: `,
      signal,
    );
    if (typed === undefined) return { verdict: "unanswered" };
    if (/^y(es)?$/i.test(typed)) return { verdict: "approved", by };
    if (/^a(gain)?$/i.test(typed) && request.repeatable) return { verdict: "approved", by, again: true };
    return { verdict: "declined", by, note: /^(no?)?$/i.test(typed) ? undefined : typed };
  };
}

/** One typed line; nothing when the input ends or the signal aborts. */
async function askLine(preamble: string, question: string, signal: AbortSignal): Promise<string | undefined> {
  const input = process.stdin.isTTY ? process.stdin : new ReadStream(openSync("/dev/tty", "r"));
  // The terminal's own line editing is enough, and it keeps Ctrl-C a signal.
  const lines = createInterface({ input, output: process.stderr, terminal: false });
  process.stderr.write(preamble);
  try {
    const ended = new Promise<undefined>((resolve) => lines.once("close", () => setImmediate(resolve, undefined)));
    return (await Promise.race([lines.question(question, { signal }).catch(() => undefined), ended]))?.trim();
  } finally {
    lines.close();
    if (input !== process.stdin) input.destroy();
    process.stderr.write("\n");
  }
}
