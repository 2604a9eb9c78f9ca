import { messageOf, OpsbeltError } from "../core/errors.ts";
import type { Plan, Target } from "../core/plan.ts";
import type { Risk } from "../core/risk.ts";
import { clip } from "../core/text.ts";
import { bounded, describeAction } from "./action.ts";
import type { Approval, Petition } from "./approvals/obtain.ts";
import { wordReasons } from "./approvals/wording.ts";
import type { AuditEntry, AuditOutcome } from "./audit/record.ts";
import type { Judgement } from "./judge.ts";
import type { Draft } from "./present.ts";
import type { Session } from "./session.ts";

const MAX_TEXT = 2_000;

/** What is known about one call, redacted as it is learnt, and written to the audit at each turning point. */
export class CallRecord {
  readonly #session: Session;
  readonly #args: unknown;
  readonly #entry: AuditEntry;
  readonly #began = performance.now();

  constructor(session: Session, id: string, tool: string, args: unknown) {
    this.#session = session;
    this.#args = args;
    this.#entry = {
      call_id: id,
      caller: session.caller,
      tool: session.tools.has(tool) ? tool : clip(session.output.redactor.text(tool), 80),
      action: "",
      mode: session.policy.modeAt(undefined, session.callerMode),
      decision: "undecided",
      outcome: "not_started",
    };
  }

  /** A call that never got a grade was not understood. */
  get risk(): Risk {
    return this.#entry.risk ?? "high";
  }

  /** Takes redacted text. */
  addReason(reason: string): void {
    this.#entry.reason = [this.#entry.reason, clip(reason, MAX_TEXT)].filter(Boolean).join("; ");
  }

  ran(outcome: AuditOutcome, note: string | undefined): void {
    this.#entry.outcome = outcome;
    if (note) this.addReason(this.#session.output.redactor.text(note));
  }

  /** Notes what the call would do, and gives it in redacted words. */
  planned({ effects, target }: Plan): string {
    const action = describeAction(effects, this.#session.output.redactor) || this.#describeArguments();
    Object.assign(this.#entry, { action: bounded(action), target: this.#redacted(target) });
    return action;
  }

  /** Notes the judgement, and gives the redacted wording that people see too. */
  judged({ verdict, decision, mode, objections, target: real }: Judgement): Omit<Petition["shown"], "action"> {
    const { redactor } = this.#session.output;
    const target = this.#redacted(real);
    const reasons = objections.map(({ text, reason }) => ({
      text: redactor.command(text),
      reason: redactor.text(reason),
    }));
    Object.assign(this.#entry, { target, mode, risk: verdict.risk, decision });
    delete this.#entry.reason;
    if (reasons.length > 0) this.addReason(wordReasons(reasons).join("; "));
    return { target, reasons };
  }

  /** If the process dies while it waits, this is the last word. */
  asking(id: string): void {
    this.#entry.approval = { id, verdict: "unanswered" };
    this.#tryToWrite();
  }

  answered({ id, verdict, by }: Approval): void {
    this.#entry.approval = by === undefined ? { id, verdict } : { id, verdict, by };
  }

  /** Throws when a change's intent cannot be put on disk. A read goes ahead: a full disk is when reads are needed. */
  starting(change: boolean): void {
    try {
      if (change) this.#session.audit.append({ ...this.#entry, outcome: "started" }, { sync: true });
    } catch (error) {
      const cause = `A change runs only once it is in the audit, which cannot be written: ${messageOf(error)}.`;
      throw new OpsbeltError(
        "internal",
        `${cause} Free space in ${this.#session.settings.stateDir}, or make it writable.`,
      );
    }
    this.#entry.outcome = "started";
    if (!change) this.#tryToWrite();
  }

  /** Writes the call's end. The draft comes back with a note if that failed. */
  end(draft: Draft): Draft {
    const entry = this.#entry;
    entry.action ||= this.#describeArguments();
    if (entry.decision === "undecided" && (draft.fault === "invalid" || draft.fault === "missing")) {
      entry.decision = "invalid";
    }
    if (entry.outcome === "started") entry.outcome = "unknown";
    entry.status = draft.status;
    if (draft.exit_code !== undefined) entry.exit_code = draft.exit_code;
    entry.duration_ms = Math.round(performance.now() - this.#began);
    const failure = this.#tryToWrite();
    if (!failure) return draft;
    const note = `This call could not be written to the audit in ${this.#session.settings.stateDir}: ${failure}.`;
    return { ...draft, notes: [...(draft.notes ?? []), note] };
  }

  #redacted(target: Target): Target {
    return target.cwd ? { ...target, cwd: this.#session.output.redactor.text(target.cwd) } : target;
  }

  #tryToWrite(): string | undefined {
    try {
      this.#session.audit.append(this.#entry);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  #describeArguments(): string {
    try {
      return clip(JSON.stringify(this.#session.output.redactor.data(this.#args ?? {})), MAX_TEXT);
    } catch {
      return "(arguments that are not JSON)";
    }
  }
}
