import type { Ending } from "../core/process.ts";
import type { Fault } from "../core/result.ts";
import type { AuditOutcome } from "./audit/record.ts";
import type { Stop } from "./clock.ts";

export interface EndingSummary {
  status: "ok" | "failed" | "error";
  fault?: Fault;
  exitCode?: number;
  outcome: AuditOutcome;
  notes: string[];
}

/** What a command's end means for the result and the audit. The call's signal says why it was stopped. */
export function describeEnding(ending: Ending, signal: AbortSignal): EndingSummary {
  const notes = ending.notes ?? [];
  switch (ending.kind) {
    case "exited":
      return { status: ending.code === 0 ? "ok" : "failed", exitCode: ending.code, outcome: "finished", notes };
    case "unreachable": {
      const said = [ending.message, ...notes, "The command was not run."];
      return { status: "error", fault: "unreachable", outcome: "not_started", notes: said };
    }
    case "lost": {
      const warning =
        "The outcome is unknown: the command may have run, or may still be running. Check before repeating it.";
      return { status: "error", fault: "lost", outcome: "unknown", notes: [ending.message, ...notes, warning] };
    }
    case "stopped":
      return describeStop(signal.reason as Stop | undefined, ending.certain, notes);
  }
}

function describeStop(stop: Stop | undefined, certain: boolean, notes: string[]): EndingSummary {
  const outcome = certain ? "stopped" : "unknown";
  const state = certain ? "The command was stopped" : "The command may still be running";
  const said = `${stop?.message ?? "Cancelled"}. ${state}, and has no exit code.`;
  if (stop?.kind === "window") {
    return { status: "ok", outcome, notes: [`${said} Pass timeout for a longer window.`, ...notes] };
  }
  const advice = stop?.kind === "timeout" ? " Pass a larger timeout if it needs longer." : "";
  return { status: "error", fault: stop?.kind ?? "cancelled", outcome, notes: [said + advice, ...notes] };
}
