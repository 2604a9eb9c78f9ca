import { z } from "zod";
import { formatTime, parseTime } from "../../../core/time.ts";
import type { Tool } from "../../../runtime/tool.ts";
import { count, invalid, maybe, rangeOf, words } from "../../services/fields.ts";
import { listAt, required, valueAt } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import type { Section } from "../../services/types.ts";
import { grafana, inOrg, maybeUid, orgField, uid } from "./vendor.ts";

interface Panel {
  id?: number;
  type?: string;
  title?: string;
  description?: string;
  datasource?: string | { uid?: string };
  targets?: Record<string, unknown>[];
  panels?: Panel[];
  fieldConfig?: { defaults?: { unit?: string; thresholds?: { steps?: unknown } } };
}

interface Dashboard {
  title?: string;
  tags?: string[];
  panels?: Panel[];
  rows?: Panel[];
  templating?: { list?: { name: string; current?: { value?: unknown } }[] };
}

const dashboardGet = serviceTool(grafana, {
  name: "grafana_dashboard_get",
  description: "Sum up a dashboard: variables and panels. With panel_ids, those panels' queries.",
  input: { dashboard_uid: uid, panel_ids: z.array(z.int()).optional(), ...orgField },
  examples: [{ dashboard_uid: "api" }, { dashboard_uid: "api", panel_ids: [2] }],
  request: (args, { service }) => inOrg(args, service, { path: `/api/dashboards/uid/${args.dashboard_uid}` }),
  async run({ args: { panel_ids: wanted = [] }, api, request }) {
    const reply = await api.send(request);
    const { title, tags = [], templating, panels = [], rows = [] } = required<Dashboard>(reply, "dashboard");
    // A collapsed row, and every row of an old dashboard, holds its panels.
    const all = [...panels, ...rows.flatMap((row) => row.panels ?? [])].flatMap((panel) =>
      panel.type === "row" ? (panel.panels ?? []) : panel,
    );
    const variables = templating?.list?.map(({ name, current }) => `$${name}=${JSON.stringify(current?.value ?? "")}`);
    const facts = {
      folder: valueAt(reply, "meta.folderTitle"),
      tags: tags.join(", "),
      variables: variables?.join(", "),
    };
    const said = Object.entries(facts).flatMap(([name, value]) => (value ? `; ${name}: ${value}` : []));
    const about = `in ${JSON.stringify(title)}${said.join("")}`;
    const missing = wanted.filter((id) => !all.some((panel) => panel.id === id));
    if (missing.length > 0) api.note(`There is no panel ${missing.join(", ")}.`);
    if (missing.length < wanted.length) {
      const chosen = all.filter(({ id }) => wanted.includes(id ?? Number.NaN));
      return chosen.map(
        (panel, index): Section => ({ noun: "panel", rows: [detailOf(panel)], about: index === 0 ? about : "" }),
      );
    }
    if (all.length > 0) api.note("Pass panel_ids for their queries.");
    return {
      noun: "panel",
      rows: all.map((panel) => ({ id: panel.id, type: panel.type, datasource: sourceOf(panel), title: panel.title })),
      about,
    };
  },
});

const dashboardList = serviceTool(grafana, {
  name: "grafana_dashboard_list",
  description: "Find dashboards by title, tags or folder.",
  input: {
    query: maybe("Part of the title"),
    tags: z.array(z.string()).optional(),
    folder_ids: z.array(z.int()).optional(),
    limit: count(100, 5_000),
    ...orgField,
  },
  examples: [{ query: "api" }],
  request: (args, { service }) =>
    inOrg(args, service, {
      path: "/api/search",
      query: { type: "dash-db", query: args.query, tag: args.tags, folderIds: args.folder_ids, limit: args.limit },
    }),
  async run({ args: { limit }, api, request }) {
    const found = listAt<Record<string, unknown>>(await api.send(request), "").slice(0, limit);
    if (found.length === limit) api.note(`Cut at the limit of ${limit}, so there may be more. Raise it, or filter.`);
    return {
      noun: "dashboard",
      rows: found.map(({ uid, folderTitle, tags, title }) => ({ uid, folder: folderTitle, tags, title })),
    };
  },
});

const annotationCreate = serviceTool(grafana, {
  name: "grafana_annotation_create",
  description: "Mark an event on Grafana's graphs.",
  input: {
    text: words(),
    time: z.int().optional().describe("Unix milliseconds; default now"),
    time_end: z.int().optional(),
    tags: z.array(z.string()).optional(),
    dashboard_uid: maybeUid,
    panel_id: z.int().optional(),
    ...orgField,
  },
  examples: [{ text: "Rolled back api to 1.4.2", tags: ["deploy"] }],
  changes: "adds an annotation in Grafana",
  request(args, { service, time, now }) {
    const { text, tags, dashboard_uid: dashboardUID, panel_id: panelId, time_end } = args;
    if (panelId !== undefined && !dashboardUID) invalid("panel_id needs dashboard_uid.");
    const start = String(args.time ?? "now");
    const timeEnd = time_end === undefined ? undefined : rangeOf(start, String(time_end), now).end;
    return inOrg(args, service, {
      path: "/api/annotations",
      json: { text, time: time(start, Number), timeEnd, tags, dashboardUID, panelId },
    });
  },
  preview({ args: { dashboard_uid, panel_id, time = "now", time_end }, now }) {
    const where = dashboard_uid
      ? `dashboard ${dashboard_uid}${panel_id === undefined ? "" : `, panel ${panel_id}`}`
      : "the whole organisation";
    const when = time_end
      ? rangeOf(`${time}`, `${time_end}`, now).about
      : `at ${formatTime(parseTime(`${time}`, now))}`;
    return `An annotation ${when}, for ${where}.`;
  },
  run: async ({ api, request }) => ({ text: `Created annotation ${required(await api.send(request), "id")}.` }),
});

function sourceOf({ datasource }: Pick<Panel, "datasource">): string | undefined {
  return typeof datasource === "string" ? datasource : datasource?.uid;
}

function detailOf(panel: Panel): Record<string, unknown> {
  const { id, title, type, description, targets = [], fieldConfig } = panel;
  const queries = targets.map((target, index) => {
    const text = target.expr ?? target.rawSql ?? target.query ?? target.target ?? JSON.stringify(target);
    const own = sourceOf(target) ?? sourceOf(panel);
    return [`query ${target.refId ?? index}${own === sourceOf(panel) ? "" : ` on ${own}`}`, text];
  });
  const { unit, thresholds } = fieldConfig?.defaults ?? {};
  return {
    id,
    title,
    type,
    description,
    datasource: sourceOf(panel),
    ...Object.fromEntries(queries),
    unit,
    thresholds: thresholds?.steps,
  };
}

export const grafanaDashboardTools: Tool[] = [dashboardGet, dashboardList, annotationCreate];
