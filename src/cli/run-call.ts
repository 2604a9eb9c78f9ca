import { clip, visible } from "../core/text.ts";
import type { Approver } from "../runtime/approvals/request.ts";
import type { Runtime } from "../runtime/types.ts";
import { stopSignal } from "./context.ts";
import { exitStatusOf } from "./exit-status.ts";
import { print, printJson, warn } from "./print.ts";
import { terminalApprover } from "./terminal.ts";

const CLEAR_LINE = "\r\x1b[K";

/** Makes one call for a person at a shell: progress and prompts on stderr, the result on stdout, and the exit status. */
export async function runCall(
  runtime: Runtime,
  tool: string,
  args: unknown,
  flags: { json?: boolean; yes?: boolean },
): Promise<void> {
  const { stderr } = process;
  const ask: Approver | undefined = flags.yes
    ? () => ({ verdict: "approved", by: `${runtime.settings.user} with --yes` })
    : terminalApprover(runtime.settings);
  let asking = false;
  let shown = "";

  function showProgress(message: string, isReport = false): void {
    if (asking || message === shown) return;
    if (stderr.isTTY) stderr.write(CLEAR_LINE + clip(visible(message), (stderr.columns || 80) - 1));
    else if (isReport) warn(message);
    shown = message;
  }

  const approver: Approver = async (request, signal) => {
    showProgress("");
    asking = true;
    try {
      return (await ask?.(request, signal)) ?? { verdict: "unavailable" };
    } finally {
      asking = false;
    }
  };
  const result = await runtime.call(tool, args, {
    signal: stopSignal(),
    approver,
    waitForChange: true,
    onProgress: showProgress,
  });
  showProgress("");
  if (flags.json) printJson(result);
  else print(result.text);
  process.exitCode = exitStatusOf(result);
}
