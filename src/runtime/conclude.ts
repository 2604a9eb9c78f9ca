import type { Fault } from "../core/result.ts";
import type { Capture, Fitted } from "../output/capture.ts";
import type { AuditOutcome } from "./audit/record.ts";
import { describeEnding } from "./endings.ts";
import { type Draft, roomFor } from "./present.ts";
import type { Outcome, RunContext } from "./tool.ts";

const NEVER_STARTED: Fault[] = ["invalid", "missing", "unreachable"];
const MASKED_NOTE = "This read credentials, so its values are masked.";

/** The one exit for a tool's output: redact, store, fit. Also says what the audit should record. */
export function conclude(outcome: Outcome, context: RunContext): { draft: Draft; audited: AuditOutcome } {
  const { output, settings, caller, verdict, change } = context;
  const maskAll = verdict.readsCredentials;
  const ending = outcome.ending && describeEnding(outcome.ending, context.signal);
  const status = outcome.status ?? ending?.status ?? "ok";
  const fault = outcome.fault ?? ending?.fault;
  const exitCode = outcome.exitCode ?? ending?.exitCode;
  const audited = outcome.audited ?? ending?.outcome ?? auditedByFault(fault, change);

  const notes = [...(ending?.notes ?? []), ...(outcome.notes ?? [])].map((note) => output.redactor.text(note));
  if (maskAll && audited !== "not_started") notes.push(MASKED_NOTE);
  const full = outcome.full === undefined ? undefined : storeFull(outcome.full, context);
  if (full === "") notes.push("The full reply could not be stored: the state folder is full or cannot be written.");
  const fitted = fit(outcome, context, roomFor(notes, settings.output.max_characters));

  const draft: Draft = { status, body: fitted.text, notes };
  const outputId = full || outcome.outputId || fitted.outputId;
  if (outputId) draft.output_id = outputId;
  if (exitCode !== undefined) draft.exit_code = exitCode;
  if (status === "error") draft.fault = fault ?? "internal";
  if (outcome.data !== undefined) {
    draft.data = outcome.redacted ? outcome.data : output.redactor.data(outcome.data, { maskAll });
  } else if (ending && audited !== "not_started") {
    draft.data = commandData(fitted, exitCode);
  }
  return { draft, audited };

  function storeFull(text: string | (() => string), { output: { store, redactor } }: RunContext): string {
    return store.save(caller, redactor.text(typeof text === "string" ? text : text(), { maskAll })) ?? "";
  }
}

/** The `data` of every tool that runs a command. */
export function commandData({ stdout, stderr, truncated }: Fitted, exitCode: number | undefined): object {
  return {
    stdout,
    stderr,
    ...(exitCode === undefined ? {} : { exit_code: exitCode }),
    ...(truncated ? { truncated } : {}),
  };
}

function fit({ text, redacted }: Outcome, context: RunContext, room: number): Fitted {
  if (text === undefined) return context.capture.finish(room);
  if (redacted && text.length <= room) return { text, stdout: text, stderr: "", truncated: false };
  const capture: Capture = redacted ? context.output.capture({ owner: context.caller }) : context.newCapture();
  capture.write("stdout", text);
  return capture.finish(room);
}

function auditedByFault(fault: Fault | undefined, change: boolean): AuditOutcome {
  if (!fault) return "finished";
  if (NEVER_STARTED.includes(fault)) return "not_started";
  return change || fault === "lost" ? "unknown" : "stopped";
}
