import { messageOf, OpsbeltError } from "../core/errors.ts";
import { newId } from "../core/id.ts";
import type { Plan } from "../core/plan.ts";
import type { Result } from "../core/result.ts";
import type { Capture } from "../output/capture.ts";
import { ask } from "./approvals/ask.ts";
import { digestOf, obtainApproval } from "./approvals/obtain.ts";
import { denial, notApproved } from "./approvals/refusals.ts";
import type { ApprovalRequest, Reply } from "./approvals/request.ts";
import { CallRecord } from "./call-record.ts";
import { Clock } from "./clock.ts";
import { conclude } from "./conclude.ts";
import { execute, explain } from "./execute.ts";
import { type Judgement, judge } from "./judge.ts";
import { findTool, planCall } from "./planning.ts";
import { type Draft, present, roomFor } from "./present.ts";
import type { Session } from "./session.ts";
import type { RunContext, Tool, ToolContext } from "./tool.ts";
import type { CallOptions } from "./types.ts";

const DEFAULT_SECONDS = 60;
const WINDOW_SECONDS = 10;
const PROGRESS_MS = 1_000;
const RUNNING_NOTE =
  "Still running. job_wait gives further output and the exit code; job_stop ends it. Do not start it again.";

interface Running {
  change: boolean;
  capture: Capture;
  /** The tool's latest word on its progress. */
  message?: string;
}

/** One call on its way: validate, plan, grade, decide, approve, run, redact, store, fit, audit. */
export class Call {
  /** What the caller gets: the end, or a job when that takes too long. */
  readonly answer: Promise<Result>;
  /** The real end. Never rejects. */
  readonly done: Promise<Draft>;

  readonly #id = newId("call");
  readonly #clock = new Clock();
  readonly #session: Session;
  readonly #options: CallOptions;
  readonly #record: CallRecord;
  #reply: ((draft: Draft) => void) | undefined;
  #asking: AbortController | undefined;
  #running: Running | undefined;

  constructor(session: Session, tool: string, args: unknown, options: CallOptions) {
    this.#session = session;
    this.#options = options;
    this.#record = new CallRecord(session, this.#id, tool, args);
    this.answer = new Promise((resolve) => {
      const jobTimer =
        options.jobAfterMs === undefined ? undefined : setTimeout(() => this.#letGo(), options.jobAfterMs);
      const progressTimer = options.onProgress && setInterval(() => this.#reportProgress(), PROGRESS_MS);
      this.#reply = (draft) => {
        this.#reply = undefined;
        clearTimeout(jobTimer);
        clearInterval(progressTimer);
        options.signal?.removeEventListener("abort", this.#cancel);
        resolve(present(draft, this.#id, this.#record.risk, session.settings.output.max_characters));
      };
    });
    if (options.signal?.aborted) this.#cancel();
    options.signal?.addEventListener("abort", this.#cancel);
    this.done = this.#complete(tool, args);
  }

  /** The process is closing: a change under way finishes, whatever its caller does next. Anything else stops. */
  release(): void {
    this.#options.signal?.removeEventListener("abort", this.#cancel);
    if (!this.#running?.change) this.#clock.stop("cancelled", "Cancelled because opsbelt is closing");
  }

  readonly #cancel = (): void => this.#clock.stop("cancelled", "Cancelled");

  async #complete(tool: string, args: unknown): Promise<Draft> {
    const draft = await this.#follow(tool, args).catch((error): Draft => {
      const { fault, message } = explain(error, this.#clock.signal);
      const body = this.#session.output.redactor.text(message);
      this.#record.addReason(body);
      return { status: "error", fault, body, notes: this.#running ? [] : ["Nothing was run."] };
    });
    this.#clock.end();
    const ended = this.#record.end(draft);
    this.#reply?.(ended);
    return ended;
  }

  async #follow(name: string, args: unknown): Promise<Draft> {
    const context = this.#toolContext(name);
    const tool = await findTool(this.#session, name);
    this.#clock.after(tool.timeout ?? DEFAULT_SECONDS);
    const plan = await planCall(tool, args, context);
    if (plan.timeout) this.#clock.after(plan.timeout);

    const judgement = await judge(name, plan, this.#session, context);
    const shown = this.#record.judged(plan, judgement);
    const { risk } = judgement.verdict;
    if (this.#options.onGraded) {
      const { target, action } = shown;
      await this.#clock.paused(() => this.#options.onGraded?.({ call_id: this.#id, tool: name, risk, target, action }));
    }
    context.signal.throwIfAborted();
    if (judgement.decision === "deny") return denial(risk, shown.reasons);
    if (judgement.decision === "allow") return this.#run(tool, plan, judgement, context);

    const petition = { tool, plan, judgement, shown, context };
    const putQuestion = (request: ApprovalRequest): Promise<Reply> => this.#clock.paused(() => this.#ask(request));
    const { pin, ...approval } = await obtainApproval({ ...petition, ask: putQuestion }, this.#session);
    this.#record.answered(approval);
    if (approval.verdict !== "approved" && approval.verdict !== "granted")
      return notApproved(approval, risk, shown.reasons);
    try {
      if (approval.verdict === "approved") await this.#confirmUnchanged(name, plan, judgement, context);
      return await this.#run(tool, plan, judgement, { ...context, pin });
    } finally {
      if (approval.verdict === "approved") this.#session.approvals.remove(approval.id);
    }
  }

  async #ask(request: ApprovalRequest): Promise<Reply> {
    const { approver } = this.#options;
    // Once the call is a job its caller is no longer there to ask.
    if (!approver || !this.#reply) return { verdict: "unavailable" };
    this.#record.asking(request.id);
    this.#asking = new AbortController();
    const reply = await ask(
      request,
      approver,
      this.#session.approvals,
      AbortSignal.any([this.#clock.signal, this.#asking.signal]),
    );
    this.#asking = undefined;
    return reply;
  }

  /** While a person thought, a link or the default context may have moved. */
  async #confirmUnchanged(tool: string, plan: Plan, before: Judgement, context: ToolContext): Promise<void> {
    const now = await judge(tool, plan, this.#session, context);
    const [approved, current] = [before, now].map((judgement) => digestOf(context.caller, tool, plan, judgement));
    if (approved === current || now.unreachable.size === plan.target.hosts?.length) return;
    throw new OpsbeltError(
      "invalid",
      "The target changed while the call waited for approval. Repeat the call to ask again.",
    );
  }

  async #run(
    tool: Tool,
    plan: Plan,
    { verdict, unreachable }: Judgement,
    base: ToolContext & { pin?: unknown },
  ): Promise<Draft> {
    base.signal.throwIfAborted();
    const change = verdict.risk !== "safe";
    try {
      this.#record.starting(change);
    } catch (error) {
      const fix = `Free space in ${base.settings.stateDir}, or make it writable.`;
      throw new OpsbeltError(
        "internal",
        `A change runs only once it is in the audit, which cannot be written: ${messageOf(error)}. ${fix}`,
      );
    }
    if (verdict.endless && !change) {
      const window = plan.timeout ?? WINDOW_SECONDS;
      this.#clock.after(window, () =>
        this.#clock.stop("window", `This follows a stream, and was watched for ${window} s`),
      );
    } else if (change && !plan.timeout) {
      this.#clock.after(tool.timeout ?? DEFAULT_SECONDS, () => this.#options.waitForChange || this.#letGo());
    }

    const newCapture = (): Capture => base.output.capture({ owner: base.caller, maskAll: verdict.readsCredentials });
    const running: Running = { change, capture: newCapture() };
    this.#running = running;
    const progress = (message: string): void => {
      running.message = base.output.redactor.text(message);
    };
    const { deadline } = this.#clock;
    const context: RunContext = {
      ...base,
      verdict,
      change,
      deadline,
      capture: running.capture,
      newCapture,
      unreachable,
      progress,
    };
    const outcome = await execute(tool, plan, context);
    const { draft, audited } = outcome.relay
      ? { draft: outcome.relay, audited: "finished" as const }
      : conclude(outcome, context);
    this.#record.ran(audited, outcome.auditNote);
    return draft;
  }

  /** The caller cannot wait any longer. A question stays pending; anything else goes on as a job. */
  #letGo(): void {
    if (this.#asking) {
      this.#asking.abort();
    } else if (this.#reply) {
      const stop = (): void => this.#clock.stop("cancelled", "Ended by job_stop");
      const id = this.#session.jobs.add({
        owner: this.#session.caller,
        done: this.done,
        peek: () => this.#peek(),
        stop,
      });
      this.#reply({ ...this.#peek(), job_id: id });
    }
  }

  #peek(): Draft {
    const notes = [this.#running?.message ?? "", RUNNING_NOTE].filter(Boolean);
    const taken = this.#running?.capture.take(roomFor(notes, this.#session.settings.output.max_characters));
    return {
      status: "running",
      body: taken?.text ?? "",
      notes,
      ...(taken?.outputId ? { output_id: taken.outputId } : {}),
    };
  }

  #reportProgress(): void {
    const report = this.#running?.message;
    const line = report ?? this.#running?.capture.lastLine();
    this.#options.onProgress?.(line || (this.#asking ? "Waiting for approval" : "Running"), report !== undefined);
  }

  #toolContext(tool: string): ToolContext {
    const { settings, caller, local, ssh, http, output, jobs } = this.#session;
    const clock = this.#clock;
    const runsUnasked: ToolContext["runsUnasked"] = async (plan) =>
      (await judge(tool, plan, this.#session, context)).decision === "allow";
    const context: ToolContext = {
      settings,
      caller,
      signal: clock.signal,
      get deadline() {
        return clock.deadline;
      },
      local,
      ssh,
      http,
      output,
      jobs,
      runsUnasked,
    };
    return context;
  }
}
