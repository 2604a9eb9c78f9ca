import { z } from "zod";
import { formatTime } from "../../../core/time.ts";
import type { Tool } from "../../../runtime/tool.ts";
import { invalid, maybe, periodOf, words } from "../../services/fields.ts";
import { required, valueAt } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import type { Call, Request, Scope, Section } from "../../services/types.ts";
import { datadog } from "./vendor.ts";

const TIMEOUT = 30;
const TAG = /^[\p{L}_][\p{L}\p{N}_./-]*:[\p{L}\p{N}_.:/-]+$/u;
const end = z.int().optional().describe("Unix seconds. Without it, forever");

interface Window {
  start?: number | undefined;
  end?: number | undefined;
}

const monitorMute = serviceTool(datadog, {
  name: "datadog_monitor_mute",
  description: "Mute one Datadog monitor.",
  input: { monitor_id: z.int().positive(), scope: maybe("Tags such as host:web1; default every group"), end },
  examples: [{ monitor_id: 12, scope: "host:web1", end: 4_102_444_800 }],
  timeout: TIMEOUT,
  changes: "mutes a Datadog monitor",
  request: (args, scope) =>
    downtime(args, scope, {
      scope: scopeOf(args.scope?.split(",")),
      monitor_identifier: { monitor_id: args.monitor_id },
    }),
  async preview({ args, api, now }) {
    const name = await api.aside(async (aside) =>
      required(await aside.send({ path: `/api/v1/monitor/${args.monitor_id}` }), "name"),
    );
    const monitor = `monitor ${args.monitor_id} (${name ? JSON.stringify(name) : "its name could not be read"})`;
    return `Mutes ${monitor} for ${coverage(scopeOf(args.scope?.split(",")))}, ${period(args, now)}.`;
  },
  run: created,
});

const downtimeCreate = serviceTool(datadog, {
  name: "datadog_downtime_create",
  description: "Mute every Datadog monitor for a scope.",
  input: {
    scope: z.array(z.string()).min(1).describe("key:value tags, all of which must hold"),
    start: z.int().optional().describe("Unix seconds; default now"),
    end,
    message: maybe(),
  },
  examples: [{ scope: ["env:staging"], end: 4_102_444_800, message: "Database upgrade" }],
  timeout: TIMEOUT,
  changes: "mutes every Datadog monitor for a scope",
  request: (args, scope) =>
    downtime(args, scope, {
      scope: scopeOf(args.scope),
      monitor_identifier: { monitor_tags: ["*"] },
      message: args.message,
    }),
  preview: ({ args, now }) =>
    `Mutes ALL monitors for ${coverage(scopeOf(args.scope))}, ${period(args, now)}.${mentions(args.message)}`,
  run: created,
});

const eventPost = serviceTool(datadog, {
  name: "datadog_event_post",
  description: "Post an event to Datadog.",
  input: {
    title: words(),
    text: z.string().max(4_000),
    alert_type: z.enum(["error", "warning", "info", "success"]).default("info"),
    tags: z.array(z.string()).optional(),
  },
  examples: [{ title: "Rolled back api", text: "1.4.3 to 1.4.2", tags: ["service:api"] }],
  timeout: TIMEOUT,
  changes: "posts an event to Datadog",
  request: ({ title, text, alert_type, tags }) => ({ path: "/api/v1/events", json: { title, text, alert_type, tags } }),
  preview: ({ args }) =>
    `Posts the ${args.alert_type} event ${JSON.stringify(args.title)}.${mentions(`${args.title} ${args.text}`)}`,
  async run({ api, request }) {
    const reply = await api.send(request);
    required(reply, "status");
    return { text: `Datadog accepted the event${valueAt(reply, "event.id") ? ` ${valueAt(reply, "event.id")}` : ""}.` };
  },
});

function downtime(window: Window, { time, now }: Scope<undefined>, attributes: object): Request {
  period(window, now);
  const [start, end] = [window.start, window.end].map((at) => (at === undefined ? at : time(String(at), formatTime)));
  return {
    path: "/api/v2/downtime",
    json: { data: { type: "downtime", attributes: { ...attributes, schedule: { start, end } } } },
  };
}

async function created({ args, api, request, now }: Call<Window>): Promise<Section> {
  return {
    text: `Created downtime ${required(await api.send(request), "data.id")}, ${period(args, now)}. It can be cancelled in Datadog.`,
  };
}

function period({ start, end }: Window, now: number): string {
  return periodOf(String(start ?? "now"), end?.toString(), now);
}

/** Anything but plain tags is search syntax, which could widen the mute past what it seems to say. */
function scopeOf(items: string[] = ["*"]): string {
  const tags = items.map((item) => item.trim());
  const wrong = tags.join() === "*" ? undefined : tags.find((tag) => !TAG.test(tag));
  if (wrong !== undefined) invalid(`${JSON.stringify(wrong)} is not one key:value tag. For everything, give only *.`);
  return tags.join(" AND ");
}

function coverage(scope: string): string {
  return scope === "*" ? "EVERY host and group" : scope;
}

function mentions(text = ""): string {
  const names = text.match(/(?<!\w)@[\w@.+-]*\w/g);
  return names ? ` It notifies ${names.join(", ")}.` : "";
}

export const datadogWrites: Tool[] = [monitorMute, eventPost, downtimeCreate];
