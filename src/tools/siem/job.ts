import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import type { Api } from "../services/api.ts";
import { segment } from "../services/endpoint.ts";
import { listAt, Refusal, required, valueAt } from "../services/reply.ts";
import type { Request, Section } from "../services/types.ts";
import type { Row } from "../services/views/rows.ts";
import { seriesFromRows } from "../services/views/series.ts";
import { flatten } from "../services/views/view.ts";
import { noteMessages, textsOf } from "./vendor.ts";

export const JOBS = "/services/search/v2/jobs";
/** Before Splunk 9.0.2. */
const OLD_JOBS = "/services/search/jobs";
/** Splunk ends a job that nobody has asked about for this long, should opsbelt be killed. */
export const IDLE_SECONDS = 60;
/** Under the time for which the runtime waits on a tool that was told to stop. */
const GRACE_MS = 2_500;
const GOING = /^(QUEUED|PARSING|RUNNING|FINALIZING|PAUSED?)$/;

interface JobState {
  dispatchState?: string;
  isDone?: boolean;
  isFailed?: boolean;
  isFinalized?: boolean;
  resultCount?: number;
  earliestTime?: string;
  latestTime?: string;
  messages?: unknown;
}

/** Starts a search job, waits for it and fetches its rows. A job that the call leaves behind is cancelled. */
export async function runJob(api: Api, start: Request, limit: number): Promise<Section> {
  // Starting and cancelling outlive a stop briefly: without the job's id, there would be no way to end it.
  const grace = new AbortController();
  api.signal.addEventListener("abort", () => setTimeout(() => grace.abort(api.signal.reason), GRACE_MS).unref());
  const lingering = api.with({ signal: grace.signal });
  let base = JOBS;
  async function onEitherVersion(through: Api, request: Request): Promise<unknown> {
    try {
      return (await through.exchange({ ...request, path: request.path.replace(JOBS, base) })).json;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404 && base === JOBS && request.path.startsWith(JOBS)))
        throw error;
      base = OLD_JOBS;
      return onEitherVersion(through, request);
    }
  }

  const sid = String(required(await onEitherVersion(lingering, start), "sid"));
  const job = (rest = ""): string => `${base}/${segment(sid)}${rest}`;
  let state: JobState | undefined;
  try {
    state = await finished(async () => onEitherVersion(api, { path: job() }), api.signal);
    const fields = { count: limit, offset: 0 };
    const reply = await api.send({
      path: job("/results"),
      ...(base === JOBS ? { form: fields, onlyReads: true } : { query: fields }),
    });
    return resultsOf(reply, state, limit, api);
  } catch (error) {
    const cancel = { path: job("/control"), form: { action: "cancel" } };
    if (!state) await lingering.exchange(cancel).catch(() => api.note(`The job ${sid} could not be cancelled.`));
    // The job did start, whatever went wrong afterwards.
    const neverSent = error instanceof OpsbeltError && error.fault !== "timeout";
    throw neverSent ? new OpsbeltError("lost", `The job ${sid} was started. ${messageOf(error)}`) : error;
  }
}

async function finished(poll: () => Promise<unknown>, signal: AbortSignal): Promise<JobState> {
  for (let wait = 25; ; wait = Math.min(wait * 2, 1_000)) {
    // A 204 means that the job is not ready to be asked about.
    const reply = await poll();
    const state = reply === undefined ? { dispatchState: "QUEUED" } : required<JobState>(reply, "entry.0.content");
    const phase = state.dispatchState ?? (state.isDone ? "DONE" : "RUNNING");
    if (phase === "DONE" && !state.isFailed) return state;
    if (state.isFailed || !GOING.test(phase)) {
      throw new Refusal(
        `The Splunk search ended as ${phase}. ${textsOf(state.messages, /^(ERROR|FATAL)$/).join("; ")}`,
      );
    }
    await sleep(wait, undefined, { signal });
  }
}

function resultsOf(reply: unknown, state: JobState, limit: number, api: Api): Section {
  const results = listAt<Row>(reply, "results").slice(0, limit);
  const total = Number(state.resultCount ?? 0);
  noteMessages(state.messages, api);
  noteMessages(valueAt(reply, "messages"), api);
  if (total > results.length)
    api.note(`Cut at ${results.length} of at least ${total} results. Raise max_count, or aggregate.`);
  if (state.isFinalized || valueAt(reply, "preview")) api.note("Partial: the search was ended before it was complete.");
  const about =
    state.earliestTime && state.latestTime ? { about: `from ${state.earliestTime} to ${state.latestTime}` } : {};

  if (results.length > 0 && results.every(({ _raw }) => typeof _raw === "string")) {
    const own = (row: Row): Row =>
      Object.fromEntries(Object.entries(row).filter(([name]) => !/^_|^(linecount|splunk_server|punct)$/.test(name)));
    return {
      logs: results.map((row) => ({
        time: String(row._time ?? "-"),
        message: String(row._raw),
        labels: flatten(own(row)),
      })),
      ...about,
    };
  }
  if (results.length > 0 && results.every(({ _time, _span }) => _span && !Number.isNaN(Date.parse(`${_time}`)))) {
    const timed = results.map(({ _time, _span, _spandays, ...row }) => ({ ...row, _time: Date.parse(`${_time}`) }));
    return { series: seriesFromRows(timed, "_time", []), ...about };
  }
  const whenEmpty = "A misspelt or forbidden index also gives none: see splunk_indexes_list.";
  return { noun: "result", rows: results, whenEmpty, ...about };
}
