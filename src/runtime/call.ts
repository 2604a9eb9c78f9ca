import { newId } from "../core/id.ts";
import type { Result } from "../core/result.ts";
import type { Capture } from "../output/capture.ts";
import { ask } from "./approvals/ask.ts";
import { confirmUnchanged, obtainApproval, type Petition } from "./approvals/obtain.ts";
import { denial, notApproved } from "./approvals/refusals.ts";
import type { ApprovalRequest, Reply } from "./approvals/request.ts";
import { CallRecord } from "./call-record.ts";
import { Clock, unlessAbandoned } from "./clock.ts";
import { conclude } from "./conclude.ts";
import { execute, explain } from "./execute.ts";
import { judge } from "./judge.ts";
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

type Graded = Omit<Petition, "ask">;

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
    let graded = await this.#grade(tool, args, context);
    // The calls that it waited for may have made a file, moved a link or switched the context.
    if ((await this.#announce(graded)) && graded.judgement.verdict.risk !== "safe") {
      graded = await this.#grade(tool, args, context);
    }
    context.signal.throwIfAborted();

    const { decision, verdict } = graded.judgement;
    if (decision === "deny") return denial(verdict.risk, graded.shown.reasons);
    return decision === "allow" ? this.#run(graded) : this.#runIfApproved(graded);
  }

  async #grade(tool: Tool, args: unknown, context: ToolContext): Promise<Graded> {
    context.signal.throwIfAborted();
    const plan = await planCall(tool, args, context);
    if (plan.timeout) this.#clock.after(plan.timeout);
    const action = this.#record.planned(plan);
    const judgement = await judge(tool.name, plan, this.#session, context);
    // Cut short, grading never heard from its hosts, and gave only the mildest reading.
    context.signal.throwIfAborted();
    return { tool, plan, judgement, context, shown: { action, ...this.#record.judged(judgement) } };
  }

  /** Tells the caller the grade. True when the caller may have made the call wait. */
  async #announce({ tool, judgement, shown: { target, action } }: Graded): Promise<boolean> {
    const { onGraded } = this.#options;
    if (!onGraded) return false;
    return this.#clock.paused(async () => {
      const waiting = onGraded({ call_id: this.#id, tool: tool.name, risk: judgement.verdict.risk, target, action });
      await unlessAbandoned(waiting, this.#clock.signal);
      return waiting !== undefined;
    });
  }

  async #runIfApproved(graded: Graded): Promise<Draft> {
    const putQuestion = (request: ApprovalRequest): Promise<Reply> => this.#clock.paused(() => this.#ask(request));
    const { pin, ...approval } = await obtainApproval({ ...graded, ask: putQuestion }, this.#session);
    this.#record.answered(approval);
    if (approval.verdict === "granted") return this.#run(graded);
    if (approval.verdict !== "approved") return notApproved(approval, this.#record.risk, graded.shown.reasons);
    try {
      return await this.#run({ ...graded, judgement: await confirmUnchanged(graded, this.#session) }, pin);
    } finally {
      this.#session.approvals.remove(approval.id);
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

  async #run(
    { tool, plan, judgement: { verdict, unreachable }, context: base }: Graded,
    pin?: unknown,
  ): Promise<Draft> {
    base.signal.throwIfAborted();
    const change = verdict.risk !== "safe";
    this.#record.starting(change);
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
      pin,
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
      // A yes that came at the last moment starts the run, which then needs its job.
      setImmediate(() => this.#letGo());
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
