import type { Api } from "../services/api.ts";
import { clockTime } from "../services/fields.ts";
import { listAt, required, valueAt } from "../services/reply.ts";
import type { DiscoverArgs, Operation, Request, Vendor } from "../services/types.ts";
import type { Row } from "../services/views/rows.ts";

export interface Message {
  type?: string;
  text?: string;
}

export interface Entry {
  name: string;
  acl?: { owner?: string; app?: string };
  content?: Row;
}

export const SAVED_SEARCHES = "/servicesNS/-/-/saved/searches";

export const indexes: Operation<unknown> = {
  request: () => ({ path: "/services/data/indexes", query: { count: 0, datatype: "all" } }),
  async run({ api, request }) {
    const rows = (await entriesOf(api, request)).map(({ name, content = {} }) => ({
      ...{ name, type: content.datatype, events: content.totalEventCount, size_mb: content.currentDBSizeMB },
      ...{ earliest: content.minTime, latest: content.maxTime, disabled: content.disabled || undefined },
    }));
    return { noun: "index", plural: "indexes", rows };
  },
};

export const firedAlerts: Operation<{ count?: number }> = {
  request: ({ count = 500 }) => ({ path: "/servicesNS/-/-/alerts/fired_alerts", query: { count } }),
  async run({ api, request }) {
    // The entry named "-" sums up the others.
    const entries = (await entriesOf(api, request)).filter(({ name }) => name !== "-");
    const rows = entries.map(({ name, acl, content = {} }) => ({
      ...{ fired: content.triggered_alert_count, severity: content.severity, app: acl?.app, name },
      at: content.trigger_time ? clockTime(Number(content.trigger_time) * 1000) : undefined,
    }));
    return { noun: "fired alert", rows };
  },
};

export const splunk: Vendor = {
  title: "Splunk",
  types: ["splunk"],
  address: "base_url",
  impliedPath: /\/services$/,
  query: { output_mode: "json" },
  errorIn(reply) {
    // Beside results or entries, errors mean that those are partial.
    const hasContent = valueAt<unknown[]>(reply, "results")?.length || valueAt<unknown[]>(reply, "entry")?.length;
    return hasContent ? undefined : textsOf(valueAt(reply, "messages"), /^(ERROR|FATAL)$/).join("; ");
  },
  async check(api) {
    const reply = await api.send({ path: "/services/authentication/current-context" });
    return `signed in as ${required(reply, "entry.0.content.username")}`;
  },
  discover: { indices: indexes, alerts: firedAlerts as Operation<DiscoverArgs> },
};

export function textsOf(messages: unknown, types: RegExp): string[] {
  const all: Message[] = Array.isArray(messages) ? messages : [];
  return all.filter((message) => types.test(message?.type ?? "")).map(({ text }) => text ?? "no reason given");
}

export function noteMessages(messages: unknown, api: Api): void {
  api.note(...textsOf(messages, /^(WARN|ERROR|FATAL)$/).map((text) => `Warning, so this may be partial: ${text}`));
}

export async function entriesOf(api: Api, request: Request): Promise<Entry[]> {
  const reply = await api.send(request);
  const all = listAt<Entry>(reply, "entry");
  const entries = all.slice(0, Number(request.query?.count) || undefined);
  const total = valueAt<number>(reply, "paging.total") ?? all.length;
  noteMessages(valueAt(reply, "messages"), api);
  if (total > entries.length) api.note(`Cut at ${entries.length} of ${total}. Raise count for more.`);
  return entries;
}
