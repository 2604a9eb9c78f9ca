import { z } from "zod";
import { suggestion } from "../../core/text.ts";
import type { Tool } from "../../runtime/tool.ts";
import { discover } from "../services/discover.ts";
import { segment } from "../services/endpoint.ts";
import { count, invalid, maybe, rangeOf, seconds, usually, words } from "../services/fields.ts";
import { listAt, Refusal } from "../services/reply.ts";
import { serviceTool } from "../services/tool.ts";
import type { Scope } from "../services/types.ts";
import { hecSend } from "./collector.ts";
import { IDLE_SECONDS, JOBS, runJob } from "./job.ts";
import { gradeSpl, withCommand } from "./spl.ts";
import { type Entry, entriesOf, firedAlerts, indexes, SAVED_SEARCHES, splunk } from "./vendor.ts";

const TIMEOUT = 120;
/** Splunk's own default. With fewer stored, a job could not say how many rows were left out. */
const STORED_ROWS = 10_000;
const SPLUNK_TIME = /^now$|^[+-]\d*(s|m|h|d|w|mon|q|y)$|^[\w+-]*@[\w@+-]+$/;
const ENDLESS = "A real-time search never ends. Search a past range, such as -5m.";

const rowLimit = count(1_000, 50_000);

const search = serviceTool(splunk, {
  name: "splunk_search",
  description: "Run a Splunk search. SPL that writes or sends needs approval.",
  input: {
    query: words("SPL"),
    earliest_time: usually("-1h", "-15m, -1d@d, RFC 3339 or Unix time; default -1h"),
    latest_time: usually("now", "Default now"),
    max_count: rowLimit,
  },
  examples: [{ query: "index=web status>=500 | stats count by host", earliest_time: "-15m" }],
  timeout: TIMEOUT,
  request({ query, earliest_time, latest_time, max_count }, scope) {
    if (/\b(earliest|latest)\s*=\s*"?rt/i.test(query)) invalid(ENDLESS);
    const range = { earliest_time: splunkTime(earliest_time, scope), latest_time: splunkTime(latest_time, scope) };
    const limits = { max_count: Math.max(STORED_ROWS, max_count + 1), auto_cancel: IDLE_SECONDS };
    return { path: JOBS, form: { search: withCommand(query), ...range, exec_mode: "normal", ...limits } };
  },
  meaning: ({ query }) => gradeSpl(query),
  preview: ({ args }) => `Runs, from ${args.earliest_time} to ${args.latest_time}:\n${withCommand(args.query)}`,
  async run({ args: { earliest_time: from, latest_time: to, max_count }, api, request, now }) {
    const isNative = /@|\d(mon|q)$|^[+-][a-z]/.test(from) || /@|\d(mon|q)$|^[+-][a-z]/.test(to);
    const about = isNative ? `from ${from} to ${to}` : rangeOf(from, to, now).about;
    return { about, ...(await runJob(api, request, max_count)) };
  },
});

const alertsList = serviceTool(splunk, {
  name: "splunk_alerts_list",
  description: "List Splunk alerts that have fired.",
  input: { count: count(50, 10_000) },
  examples: [{}],
  ...firedAlerts,
});

const savedSearches = serviceTool(splunk, {
  name: "splunk_saved_searches",
  description: "List Splunk's saved searches with their SPL.",
  input: { search: maybe("Text to filter by"), count: count(50, 10_000) },
  examples: [{ search: "errors" }],
  request: ({ search, count }) => ({ path: SAVED_SEARCHES, query: { search, count } }),
  async run({ api, request }) {
    const rows = (await entriesOf(api, request)).map(({ name, acl, content = {} }) => ({
      ...{ name, app: acl?.app, owner: acl?.owner, schedule: content.cron_schedule, actions: content.actions },
      ...{ disabled: content.disabled || undefined, search: content.search },
    }));
    return { noun: "saved search", plural: "saved searches", rows };
  },
});

const savedSearchRun = serviceTool(splunk, {
  name: "splunk_saved_search_run",
  description: "Run a saved search, with its owner's rights. One that writes or sends needs approval.",
  input: {
    name: words(),
    trigger_actions: z.boolean().default(false).describe("Also fire its mail, webhooks and scripts"),
    app: maybe("When several have that name"),
    owner: maybe(),
    max_count: rowLimit,
  },
  examples: [{ name: "Errors in the last hour" }],
  timeout: TIMEOUT,
  async lookUp({ name, app, owner }, api) {
    const fields = ["search", "actions", "dispatch.earliest_time"];
    const all = listAt<Entry>(
      (await api.exchange({ path: SAVED_SEARCHES, query: { count: 0, f: fields } })).json,
      "entry",
    );
    const [entry, ...others] = all.filter(
      (each) => each.name === name && (!app || each.acl?.app === app) && (!owner || each.acl?.owner === owner),
    );
    if (!entry)
      throw new Refusal(
        `Splunk shows no saved search "${name}".${suggestion(
          name,
          all.map((each) => each.name),
        )}`,
      );
    if (others.length > 0) {
      const choices = [entry, ...others].map(({ acl }) => `app=${acl?.app} owner=${acl?.owner}`);
      invalid(`Several saved searches have that name. Add one of: ${choices.join("; ")}.`);
    }
    const { search, actions, "dispatch.earliest_time": earliest } = entry.content ?? {};
    if (/^rt/.test(`${earliest}`)) invalid(ENDLESS);
    return { owner: entry.acl?.owner, app: entry.acl?.app, spl: search as string | undefined, actions };
  },
  request({ name, trigger_actions, app = "search", owner = "nobody" }, { facts }) {
    const namespace = `/servicesNS/${segment(facts?.owner ?? owner)}/${segment(facts?.app ?? app)}`;
    const form = { trigger_actions: Number(trigger_actions), "dispatch.auto_cancel": IDLE_SECONDS };
    return { path: `${namespace}/saved/searches/${segment(name)}/dispatch`, form };
  },
  meaning({ trigger_actions }, facts) {
    const spl = facts?.spl ? gradeSpl(facts.spl.trim()) : undefined;
    if (spl?.risk !== "safe")
      return { risk: "high", reason: `runs a saved search that ${spl?.reason ?? "could not be read"}` };
    if (trigger_actions) return { risk: "high", reason: "runs a saved search and fires its actions" };
    return { risk: "safe", reason: "runs a saved search that only reads, and fires no actions" };
  },
  preview({ args, facts }) {
    const actions = args.trigger_actions
      ? `fires its actions (${facts?.actions || "none listed"})`
      : "fires no actions";
    return facts
      ? `Runs as ${facts.owner} in ${facts.app}, and ${actions}:\n${facts.spl}`
      : "Its SPL could not be read.";
  },
  run: ({ args, api, request }) => runJob(api, request, args.max_count),
});

const indexesList = serviceTool(splunk, {
  name: "splunk_indexes_list",
  description: "List Splunk's indexes.",
  input: {},
  examples: [{}],
  ...indexes,
});

/** Splunk's own relative times go as they are: only it knows the zone that `@d` snaps in. */
function splunkTime(text: string, { time }: Scope<undefined>): string | number {
  if (/^rt/i.test(text)) invalid(ENDLESS);
  return SPLUNK_TIME.test(text) ? text : time(text, seconds);
}

export const tools: Tool[] = [search, alertsList, savedSearches, savedSearchRun, hecSend, indexesList, discover];
