import { counted } from "../../core/text.ts";
import type { Redactor } from "../../output/redact/redactor.ts";
import { roomFor } from "../../runtime/present.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import type { Api } from "./api.ts";
import { clockTime } from "./fields.ts";
import type { Section } from "./types.ts";
import { viewLogs } from "./views/logs.ts";
import { viewRows } from "./views/rows.ts";
import { viewSeries } from "./views/series.ts";
import type { View } from "./views/view.ts";

/** Between two records of a JSON list. A quote inside a string is escaped, so this is never within one. */
const BETWEEN_RECORDS = /\},\{(?="[\w@.-]+":)/g;
/** The room that a view leaves for saying what it left out. */
const CLOSING_LINE = 120;

/** Words a call's sections for a model, and keeps the replies whole beside them. */
export async function present(sections: Section[], api: Api, context: RunContext): Promise<Outcome> {
  const { settings, output, change } = context;
  const share = roomFor(api.notes, settings.output.max_characters) / sections.length - CLOSING_LINE;
  const views = await Promise.all(sections.map((section) => viewOf(section, share, output.redactor)));
  const text = views.map((view) => view.text).join("\n\n");
  const replies = api.replies.map(({ json }) => json);
  // The service's own lists are joined, where several sections give the same kind.
  const data: Record<string, unknown[] | boolean> = {};
  for (const [key, value] of views.flatMap((view) => Object.entries(view.data ?? {}))) {
    data[key] = Array.isArray(value) ? [data[key] ?? [], value].flat() : value;
  }
  const raw = data.truncated ? {} : replies.length > 1 ? { replies } : { reply: replies[0] };
  const outcome = { text, notes: api.notes, data: { ...data, ...raw } };
  if (change && sections.every((section) => "text" in section)) return outcome;
  const texts = api.replies.map((reply) => reply.text);
  return { ...outcome, full: wholeOf(views, texts) };
}

/** It holds on to no parsed reply, which the collector would have to walk again and again while the text is stored. */
function wholeOf(views: View[], replies: string[]): () => string {
  // The listing comes first, so that a digest's line numbers hold in the stored output.
  return () =>
    [
      ...views.map((view) => view.listing?.() ?? view.text),
      ...replies.map((reply) => `Reply:\n${reply.replace(BETWEEN_RECORDS, "},\n{")}`),
    ].join("\n\n");
}

async function viewOf(section: Section, room: number, redactor: Redactor): Promise<View> {
  if ("text" in section) return { text: section.text };
  const [key, items, noun, plural] =
    "rows" in section
      ? ["rows", section.rows, section.noun, section.plural]
      : "logs" in section
        ? ["logs", section.logs, "log line"]
        : ["series", section.series, "series", "series"];
  const heading = [counted(items.length, noun, plural), section.about].filter(Boolean).join(" ");
  if (items.length === 0) {
    const { whenEmpty } = section;
    const hint = typeof whenEmpty === "function" ? await whenEmpty() : whenEmpty;
    const text = [`No results: ${heading}. It is now ${clockTime(Date.now())}.`, hint].filter(Boolean).join("\n");
    return { text, data: { [key]: [] } };
  }
  if ("rows" in section) return viewRows(heading, section.rows, room, redactor);
  return "logs" in section ? viewLogs(heading, section.logs) : viewSeries(heading, section.series, room);
}
