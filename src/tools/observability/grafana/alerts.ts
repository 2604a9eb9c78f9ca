import { z } from "zod";
import { counted } from "../../../core/text.ts";
import { formatTime } from "../../../core/time.ts";
import type { Tool } from "../../../runtime/tool.ts";
import { invalid, maybe, periodOf, usually, words } from "../../services/fields.ts";
import { listAt, Refusal, required, valueAt } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import { type Labels, pairs } from "../../services/views/view.ts";
import { ALERTMANAGER, type Alert, grafana, inOrg, maybeUid, orgField } from "./vendor.ts";

const MOST_RULES = 5_000;
const GROUPS_A_PAGE = 200;

interface Rule {
  uid?: string;
  name?: string;
  state?: string;
  health?: string;
  lastError?: string;
  isPaused?: boolean;
  alerts?: { state?: string; activeAt?: string; labels?: Labels }[];
}

/** The server's filter for each state, and the same test here, because older servers ignore filters. */
const STATES = {
  alerting: { filter: { state: "firing" }, holds: ({ state }: Rule) => state === "firing" || state === "alerting" },
  ok: { filter: { state: "normal" }, holds: ({ state }: Rule) => state === "inactive" || state === "normal" },
  no_data: { filter: { health: "nodata" }, holds: ({ health }: Rule) => health === "nodata" },
  paused: { filter: {}, holds: ({ isPaused }: Rule) => isPaused === true },
};

const alertList = serviceTool(grafana, {
  name: "grafana_alert_list",
  description: "List Grafana's alert rules with their state, firing ones first.",
  input: {
    dashboard_uid: maybeUid,
    panel_id: z.int().optional(),
    state: z.enum(["alerting", "ok", "no_data", "paused"]).optional(),
    folder_id: z.int().optional(),
    ...orgField,
  },
  examples: [{ state: "alerting" }],
  request(args, { service }) {
    const { dashboard_uid, panel_id, state } = args;
    if (panel_id !== undefined && !dashboard_uid) invalid("panel_id needs dashboard_uid.");
    const query = { dashboard_uid, panel_id, ...(state && STATES[state].filter), group_limit: GROUPS_A_PAGE };
    return inOrg(args, service, { path: "/api/prometheus/grafana/api/v1/rules", query });
  },
  async run({ args, api, request, service }) {
    let folder: { uid: string; title: string } | undefined;
    if (args.folder_id !== undefined) {
      // The server ignores a folder that it does not know, and answers for all of them.
      const { json } = await api.exchange(inOrg(args, service, { path: "/api/folders" }));
      folder = listAt<{ id: number; uid: string; title: string }>(json, "").find(({ id }) => id === args.folder_id);
      if (!folder)
        throw new Refusal(`Grafana shows no top-level folder with the id ${args.folder_id}. Leave folder_id out.`);
    }
    const { items, more } = await api.collect(MOST_RULES, async (group_next_token) => {
      const reply = await api.send({
        ...request,
        query: { ...request.query, folder_uid: folder?.uid, group_next_token },
      });
      const groups = listAt<{ file?: string; folderUid?: string; rules?: Rule[] }>(reply, "data.groups");
      const own = groups.filter(
        ({ folderUid, file }) => !folder || (folderUid ? folderUid === folder.uid : file === folder.title),
      );
      return { items: own.flatMap(({ rules = [] }) => rules), next: valueAt<string>(reply, "data.groupNextToken") };
    });
    if (more) api.note(`Cut at ${MOST_RULES} rules. Filter by state or folder.`);
    const rules = items.filter((rule) => !args.state || STATES[args.state].holds(rule));
    rules.sort((a, b) => Number(STATES.alerting.holds(b)) - Number(STATES.alerting.holds(a)));
    return { noun: "alert rule", rows: rules.map(rowOf), whenEmpty: "A token that can see no folder also gets none." };
  },
});

const matcher = z.strictObject({ name: words(), value: z.string(), isRegex: z.boolean().default(false) });

const alertSilence = serviceTool(grafana, {
  name: "grafana_alert_silence",
  description: "Silence the alerts whose labels fit all matchers.",
  input: {
    matchers: z.array(matcher).min(1),
    ends_at: words("RFC 3339, or now+2h"),
    comment: words(),
    starts_at: usually("now", "Default now"),
    created_by: maybe(),
    ...orgField,
  },
  examples: [{ matchers: [{ name: "alertname", value: "HighErrors" }], ends_at: "now+2h", comment: "Rolling back" }],
  changes: "silences alerts in Grafana",
  request(args, { service, time, now }) {
    const { matchers, starts_at, ends_at, comment, created_by: createdBy = "opsbelt" } = args;
    periodOf(starts_at, ends_at, now);
    const [startsAt, endsAt] = [starts_at, ends_at].map((text) => time(text, formatTime, "ahead"));
    return inOrg(args, service, {
      path: `${ALERTMANAGER}/silences`,
      json: { matchers, startsAt, endsAt, createdBy, comment },
    });
  },
  async preview({ args, api, service, now }) {
    const filter = args.matchers.map(
      ({ name, value, isRegex }) => `${name}${isRegex ? "=~" : "="}${JSON.stringify(value)}`,
    );
    // The server applies the matchers: its regular expressions are the ones that count.
    const request = inOrg(args, service, { path: `${ALERTMANAGER}/alerts`, query: { filter } });
    const covered = await api.aside(async (aside) => listAt<Alert>(await aside.send(request), ""));
    const isWide = args.matchers.every(({ value, isRegex }) => isRegex && /^[(^]*\.[*+][)$]*$/.test(value));
    return [
      `Silences ${isWide ? "EVERY alert" : "alerts"} with {${filter.join(", ")}} ${periodOf(args.starts_at, args.ends_at, now)}.`,
      covered ? `It covers ${counted(covered.length, "alert")} active now.` : "The active alerts could not be listed.",
      ...(covered ?? []).slice(0, 20).map(({ labels = {} }) => `  {${pairs(labels)}}`),
    ].join("\n");
  },
  async run({ args, api, request, now }) {
    const id = required(await api.send(request), "silenceID");
    return {
      text: `Created silence ${id}, ${periodOf(args.starts_at, args.ends_at, now)}. It can be expired in Grafana.`,
    };
  },
});

function rowOf({ uid, name, state, health, isPaused, lastError, alerts = [] }: Rule): Record<string, unknown> {
  const firing = alerts.filter((alert) => /^(alerting|firing)/i.test(alert.state ?? ""));
  const instances = firing.map(({ labels = {} }) => `{${pairs(labels, { alertname: "", grafana_folder: "" })}}`);
  const since = firing.map(({ activeAt }) => activeAt).sort()[0];
  return {
    state: isPaused ? "paused" : state,
    health,
    uid,
    name,
    since,
    firing: firing.length || undefined,
    error: lastError,
    instances,
  };
}

export const grafanaAlertTools: Tool[] = [alertList, alertSilence];
