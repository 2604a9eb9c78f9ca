import { OpsbeltError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { Approver } from "../../runtime/approvals/request.ts";
import type { GradedCall, Runtime } from "../../runtime/types.ts";
import type { AgentEvent } from "../events.ts";
import type { Journal } from "../journal.ts";
import type { FinishedCall, RequestedCall } from "../records.ts";
import type { CallEntry } from "../transcript.ts";

export interface CallSetting {
  runtime: Runtime;
  journal: Journal;
  approver: Approver | undefined;
  signal: AbortSignal;
  emit(event: AgentEvent): void;
}

const PARALLEL_READS = 8;
const MAX_ARGUMENTS_TEXT = 2_000;
const HELD_BACK =
  "Held back, because an earlier change in the same turn did not succeed. Repeat this call if it still makes sense.";

/**
 * Runs one turn's calls. Reads overlap. A change waits for all before it, and nothing after it is even planned until
 * it has ended: a grade given earlier could be about a file or a context that the change replaces.
 */
export async function runCalls(requests: RequestedCall[], setting: CallSetting): Promise<FinishedCall[]> {
  const approver = setting.approver && oneAtATime(setting.approver);
  const started: Promise<FinishedCall>[] = [];
  const running = new Set<Promise<unknown>>();
  let aChangeFailed = false;

  for (const request of requests) {
    while (running.size >= PARALLEL_READS) await Promise.race(running);
    if (setting.signal.aborted) break;
    const earlier = [...started];
    const { promise: gradedAsRead, resolve: isRead } = Promise.withResolvers<undefined>();
    const call = runCall(request, { ...setting, approver }, async ({ risk }) => {
      if (risk === "safe") return isRead(undefined);
      await Promise.all(earlier);
      if (aChangeFailed && risk !== "critical") throw new OpsbeltError("cancelled", HELD_BACK);
    });
    started.push(call);
    const tracked: Promise<unknown> = call.then(() => running.delete(tracked));
    running.add(tracked);
    const ended = await Promise.race([gradedAsRead, call]);
    if (ended?.risk && ended.risk !== "safe" && ended.result.status !== "ok") aChangeFailed = true;
  }
  return Promise.all(started);
}

async function runCall(
  { id, tool, args }: RequestedCall,
  { runtime, journal, approver, signal, emit }: CallSetting,
  waitForTurn: (graded: GradedCall) => Promise<void>,
): Promise<FinishedCall> {
  const { redactor } = runtime.output;
  const given = clip(JSON.stringify(redactor.data(args)), MAX_ARGUMENTS_TEXT);
  const name = clip(redactor.text(tool), 80);
  let call: CallEntry = { type: "call", id, time: new Date().toISOString(), tool: name, action: given };
  let since = performance.now();
  emit({ type: "call_started", call });

  const askAndNote: Approver | undefined =
    approver &&
    (async (request, asking) => {
      const restartClock = (): void => {
        since = performance.now();
      };
      asking.addEventListener("abort", restartClock);
      const reply = await approver(request, asking);
      if ("by" in reply && !asking.aborted) call = { ...call, approval: { verdict: reply.verdict, by: reply.by } };
      return reply;
    });
  const { data, ...result } = await runtime.call(tool, args, {
    signal,
    approver: askAndNote,
    waitForChange: true,
    onProgress: (message) => emit({ type: "call_progress", id, message }),
    onGraded: async (graded) => {
      call = { ...call, action: graded.action, target: graded.target, risk: graded.risk };
      emit({ type: "call_graded", call });
      await waitForTurn(graded);
      journal.add(call);
      since = performance.now();
    },
  });
  const finished = { ...call, result, duration_ms: Math.round(performance.now() - since) };
  journal.add(finished);
  emit({ type: "call_finished", call: finished, ...(data === undefined ? {} : { data }) });
  return finished;
}

/** Reads can need approval too, and a person answers one question at a time. */
function oneAtATime(approver: Approver): Approver {
  let queue: Promise<unknown> = Promise.resolve();
  return (request, signal) => {
    const reply = queue.then(() => (signal.aborted ? ({ verdict: "unanswered" } as const) : approver(request, signal)));
    // An approver need not return once its question is answered elsewhere.
    const moot = new Promise((resolve) => signal.addEventListener("abort", resolve));
    queue = Promise.all([queue, Promise.race([reply.catch(() => {}), moot])]);
    return reply;
  };
}
