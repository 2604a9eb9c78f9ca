import { visible } from "../../src/core/text.ts";

const MINUTE = 60_000;
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DAY = { month: "short", day: "numeric" } as const;
const FORMATS = {
  day: new Intl.DateTimeFormat(undefined, DAY),
  minute: new Intl.DateTimeFormat(undefined, CLOCK),
  second: new Intl.DateTimeFormat(undefined, { ...CLOCK, second: "2-digit" }),
  dayAndMinute: new Intl.DateTimeFormat(undefined, { ...DAY, ...CLOCK }),
  full: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" }),
};

/** Text from a log, a model or a caller, with whatever could hide or reorder it spelt out. */
export function shown(text: string): string {
  return visible(text.replaceAll("\r\n", "\n"));
}

export function timeAs(format: keyof typeof FORMATS, time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "" : FORMATS[format].format(date);
}

/** The time of day, and the day too unless it is today. */
export function moment(time: string, precision: "minute" | "second"): string {
  const today = new Date(time).toDateString() === new Date().toDateString();
  return today ? timeAs(precision, time) : `${timeAs("day", time)}, ${timeAs(precision, time)}`;
}

/** A time that is left, as roughly as it matters: "40 s", "14 min", "3 h". */
export function roughly(ms: number): string {
  if (ms < MINUTE) return `${Math.max(0, Math.round(ms / 1_000))} s`;
  return ms < 120 * MINUTE ? `${Math.round(ms / MINUTE)} min` : `${Math.round(ms / 60 / MINUTE)} h`;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
