import { z } from "zod";
import { formatTime, parseTime } from "../../core/time.ts";
import type { Tool } from "../../runtime/tool.ts";
import { count, maybe, rangeOf, seconds, TIME_SPELLINGS, usually, words } from "../services/fields.ts";
import { listAt, malformed, required, valueAt } from "../services/reply.ts";
import { serviceTool } from "../services/tool.ts";
import type { Vendor } from "../services/types.ts";
import type { Labels } from "../services/views/view.ts";
import {
  errorInEnvelope,
  type LabelApi,
  labelListing,
  labelName,
  metricSection,
  nearNames,
  noteWarnings,
} from "./promql.ts";

const HOUR = 3_600_000;
const PREFIX = "/loki/api/v1";
const LABELS: LabelApi = { prefix: PREFIX, selector: "query", time: (time) => `${time}000000` };

export const loki: Vendor = {
  title: "Loki",
  types: ["loki"],
  impliedPath: /\/loki\/api\/v1$/,
  errorIn: errorInEnvelope,
  async check(api) {
    required(await api.send({ path: `${PREFIX}/labels` }), "status");
    return "lists labels";
  },
  discover: { labels: labelListing(LABELS, "label"), label_values: labelListing(LABELS, "value", labelName) },
};

export const lokiQuery: Tool = serviceTool(loki, {
  name: "loki_query",
  description: "Run LogQL. Log lines are merged by time; metric queries are summed up for each series.",
  input: {
    query: words(),
    start: maybe(`${TIME_SPELLINGS}; default an hour before end`),
    end: usually("now", "Default now"),
    limit: count(100, 5_000),
    direction: z.enum(["forward", "backward"]).default("backward").describe("Default backward: the newest lines"),
  },
  examples: [{ query: '{app="api"} |= "error"', start: "now-15m" }],
  request({ query, start, end, limit, direction }, { time, now }) {
    if (start) rangeOf(start, end, now);
    const exact = (text: string): string | number => time(text, (milliseconds) => nanoseconds(text, milliseconds));
    return {
      path: `${PREFIX}/query_range`,
      query: { query, start: exact(start ?? hourBefore(end, now)), end: exact(end), limit, direction },
    };
  },
  async run({ args, api, request, now }) {
    const reply = await api.send(request);
    noteWarnings(reply, api);
    const { about } = rangeOf(args.start ?? hourBefore(args.end, now), args.end, now);
    const frame = { about, whenEmpty: () => nearNames(args.query, LABELS, api, false) };
    if (valueAt(reply, "data.resultType") !== "streams") return { ...metricSection(reply, args.query, api), ...frame };

    const isBackward = args.direction === "backward";
    const all = entriesIn(reply);
    const entries = isBackward ? all.slice(-args.limit) : all.slice(0, args.limit);
    const [oldest, newest] = [entries[0], entries.at(-1)];
    if (oldest && newest && entries.length === args.limit) {
      // Lines at the very boundary come again, so that none with the same timestamp is missed.
      const [start, end] = isBackward ? [request.query?.start, oldest.at + 1n] : [newest.at, request.query?.end];
      const next = oldest.at === newest.at ? "Raise limit." : `Go on with start="${start}" and end="${end}".`;
      const rest = `There may be more ${isBackward ? "before" : "after"} that.`;
      api.note(
        `Cut at the limit of ${args.limit} lines, which cover only ${oldest.time} to ${newest.time}. ${rest} ${next}`,
      );
    }
    if (entries.some(({ labels }) => labels.__error__))
      api.note("A parser stage failed on the lines labelled __error__.");
    return { logs: entries.map(({ at: _at, ...line }) => line), ...frame };
  },
});

/** Relative when the end is, so that a plan stays the same. */
function hourBefore(end: string, now: number): string {
  const [time, later] = [parseTime(end, now), parseTime(end, now + 1)];
  if (time === later) return formatTime(time - HOUR);
  return time - HOUR > now ? `now+${seconds(time - HOUR - now)}s` : `now-${seconds(now - time + HOUR)}s`;
}

/** Every stream's lines, oldest first. */
function entriesIn(reply: unknown): { at: bigint; time: string; message: string; labels: Labels }[] {
  const entries = listAt<{ stream?: Labels }>(reply, "data.result").flatMap((result) => {
    const labels = result.stream ?? {};
    return listAt<[string, string]>(result, "values").map(([stamp, message]) => {
      if (!/^\d{1,19}$/.test(stamp) || typeof message !== "string") throw malformed("a line lacks its time or text");
      const at = BigInt(stamp);
      return { at, time: new Date(Number(at / 1_000_000n)).toISOString(), message, labels };
    });
  });
  return entries.sort((a, b) => Number(a.at - b.at));
}

/** Keeps the digits below a millisecond, where they were written: paging depends on them. */
function nanoseconds(text: string, milliseconds: number): string {
  const finer = /^\d{13}(\d{3}|\d{6})$|:\d\d\.\d{3}(\d{1,6})/.exec(text);
  return `${milliseconds}${(finer?.[1] ?? finer?.[2] ?? "").padEnd(6, "0")}`;
}
