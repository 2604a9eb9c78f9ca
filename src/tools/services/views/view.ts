import { counted } from "../../../core/text.ts";

export interface View {
  text: string;
  /** The same with nothing left out, for the stored output. */
  listing?: () => string;
  data?: Record<string, unknown[] | boolean>;
}

export type Labels = Record<string, string>;

/** The head, then as many whole lines as fit, then how many did not. */
export function fitLines(head: string[], total: number, lineAt: (index: number) => string, room: number): string {
  const lines = [...head];
  let left = room - head.join("\n").length;
  let shown = 0;
  for (; shown < total; shown++) {
    const line = lineAt(shown);
    left -= line.length + 1;
    if (left < 0 && shown > 0) break;
    lines.push(line);
  }
  if (shown < total) lines.push(`… and ${counted(total - shown, "more", "more")}. read_output lists all of them.`);
  return lines.join("\n");
}

/** The fields that all of several records agree on. They are said once. */
export function sharedFields(records: readonly Labels[]): Labels {
  const [first, second] = records;
  if (!first || !second) return {};
  return Object.fromEntries(
    Object.entries(first).filter(([key, value]) => records.every((each) => each[key] === value)),
  );
}

/** `job="api", code="500"`, which can be pasted into a selector. */
export function pairs(fields: Labels, without: Labels = {}): string {
  const own = Object.entries(fields).filter(([key]) => !Object.hasOwn(without, key));
  return own.map(([key, value]) => `${key.replace(/\s/g, " ")}=${JSON.stringify(value)}`).join(", ");
}

/** A nested record as dotted names with text values. Empty values are dropped. */
export function flatten(record: object, prefix = "", into: Labels = Object.create(null)): Labels {
  for (const [key, value] of Object.entries(record)) {
    if (Array.isArray(value)) {
      const items = value.map((item) => (typeof item === "object" ? JSON.stringify(item) : item));
      if (items.length > 0) into[prefix + key] = items.join(", ");
    } else if (typeof value === "object" && value !== null) flatten(value, `${prefix}${key}.`, into);
    else if (value != null && value !== "") into[prefix + key] = String(value);
  }
  return into;
}
