import { z } from "zod";
import { OpsbeltError } from "../../core/errors.ts";
import { formatDuration, formatTime, parseTime } from "../../core/time.ts";

export const TIME_SPELLINGS = "now, now-1h, RFC 3339 or Unix time";

export function words(description?: string): z.ZodString {
  const field = z.string().trim().min(1);
  return description ? field.describe(description) : field;
}

/** Models send "" for a filter that they mean to leave out. */
export function maybe(description?: string): z.ZodOptional<z.ZodType<string | undefined, string>> {
  const field = z
    .string()
    .transform((text) => text.trim() || undefined)
    .optional();
  return description ? field.describe(description) : field;
}

/** Text with a default, which "" also gets. */
export function usually(
  usual: string,
  description: string,
): z.ZodPipe<z.ZodDefault<z.ZodString>, z.ZodTransform<string, string>> {
  return z
    .string()
    .default(usual)
    .describe(description)
    .transform((text) => text.trim() || usual);
}

export function count(usual: number, most: number, least = 1): z.ZodDefault<z.ZodInt> {
  return z.int().min(least).max(most).default(usual).describe(`Default ${usual}, at most ${most}`);
}

export function invalid(message: string): never {
  throw new OpsbeltError("invalid", message);
}

export const seconds = (time: number): number => time / 1000;
export const wholeSeconds = (time: number): number => Math.floor(time / 1000);

export interface Range {
  start: number;
  end: number;
  /** "from … to …", for an answer to echo. */
  about: string;
}

export function rangeOf(from: string, to: string, now: number, bare?: "ahead"): Range {
  const [start, end] = [parseTime(from, now, bare), parseTime(to, now, bare)];
  if (start > end) invalid(`The range starts at ${clockTime(start)}, after its end at ${clockTime(end)}.`);
  return { start, end, about: `from ${clockTime(start)} to ${clockTime(end)}` };
}

/** The span that a silence or a mute lasts. One that is over would be accepted by some services, and do nothing. */
export function periodOf(from: string, to: string | undefined, now: number): string {
  if (to === undefined) return `from ${clockTime(parseTime(from, now, "ahead"))} FOREVER, until someone cancels it`;
  const ending = parseTime(to, now, "ahead");
  if (ending <= now) invalid(`The end, ${clockTime(ending)}, has passed: it is now ${clockTime(now)}.`);
  const { start, end } = rangeOf(from, to, now, "ahead");
  return `from ${clockTime(start)} until ${clockTime(end)} (${formatDuration(end - start)})`;
}

export function clockTime(time: number): string {
  return formatTime(wholeSeconds(time) * 1000);
}
