import { OpsbeltError } from "./errors.ts";
import { clip } from "./text.ts";

const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1_000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
  [/^(y|years?)$/, 31_536_000_000],
];
/** An epoch time's unit shows in its number of digits. Other lengths could be a compact date, or a slip. */
const EPOCH_UNITS: Record<number, number> = { 9: 1e3, 10: 1e3, 12: 1, 13: 1, 16: 1e-3, 19: 1e-6 };
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const DATE = /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[t ](\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?(.*))?$/;
const DAY_FIRST = /^(?:[a-z]+,? )?(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*[ -](?<year>\d{4}),?(?<rest>.*)$/;
const MONTH_FIRST = /^(?:[a-z]+,? )?(?<month>[a-z]{3})[a-z]* (?<day>\d\d?),? (?<year>\d{4}),?(?<rest>.*)$/;
const LONGEST = 100;
const YEAR_10000 = 253_402_300_800_000;
const SPELLINGS = "Write now, now-2h, now+30m, 2027-01-02T03:00:00Z or Unix seconds.";

/** Epoch milliseconds. A duration with no sign, such as `2h`, counts back unless `bare` is "ahead". */
export function parseTime(text: string, now = Date.now(), bare: "back" | "ahead" = "back"): number {
  const spelled = text.trim().replace(/\s+/g, " ");
  const time = spelled.length > LONGEST ? undefined : (epoch(spelled) ?? relative(spelled, now, bare) ?? date(spelled));
  if (time === undefined || !(time >= 0 && time < YEAR_10000)) refuse(text, `is not a time. ${SPELLINGS}`);
  return time;
}

/** Milliseconds, from `90s`, `1h30m` or `2 hours`. */
export function parseDuration(text: string): number | undefined {
  if (text.length > LONGEST || !/^(\d+(\.\d+)? ?[a-z]+ ?)+$/i.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+) ?([a-z]+)/gi)) {
    if (unit === "M") refuse(text, "could be minutes or months. Write m for minutes, or count in days.");
    const size = UNITS.find(([name]) => name.test(unit.toLowerCase()))?.[1];
    if (size === undefined) return undefined;
    total += Number(amount) * size;
  }
  return Math.round(total);
}

/** RFC 3339 in UTC, with milliseconds only when there are some. */
export function formatTime(time: number): string {
  return new Date(time).toISOString().replace(".000Z", "Z");
}

/** The two largest units: `1h30m`, `2d`. */
export function formatDuration(milliseconds: number): string {
  let left = Math.round(milliseconds);
  const parts = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000, s: 1_000, ms: 1 }).map(([unit, size]) => {
    const amount = Math.floor(left / size);
    left -= amount * size;
    return amount > 0 ? `${amount}${unit}` : "";
  });
  return parts.slice(parts.findIndex(Boolean)).slice(0, 2).join("") || "0s";
}

function epoch(text: string): number | undefined {
  const digits = /^(\d+)(\.\d+)?$/.exec(text)?.[1];
  if (digits === undefined) return undefined;
  const unit = text === "0" ? 1 : EPOCH_UNITS[digits.length];
  if (unit === undefined) refuse(text, `could be a date, a duration or a Unix time. ${SPELLINGS}`);
  return unit < 1 ? Number(digits.slice(0, 13)) : Math.round(Number(text) * unit);
}

function relative(text: string, now: number, bare: "back" | "ahead"): number | undefined {
  if (/^now(\(\))?$/i.test(text)) return now;
  const [, sign, amount = "", ago] = /^(?:(?:now ?)?([+-]) ?|in )?(.+?)( ago)?$/i.exec(text) ?? [];
  const duration = parseDuration(amount);
  if (duration === undefined) return undefined;
  const isAhead = sign ? sign === "+" : !ago && (bare === "ahead" || /^in /i.test(text));
  return isAhead ? now + duration : now - duration;
}

function date(text: string): number | undefined {
  if (/^\d\d?[-/.]\d\d?[-/.]\d\d/.test(text)) refuse(text, "does not say which is the day. Write year-month-day.");
  const match = DATE.exec(withNumericMonth(text.toLowerCase()));
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  const [fraction = "", zone] = match.slice(7);
  const time = Date.UTC(year, month - 1, day, hour, minute, second, Number(fraction.slice(1, 4).padEnd(3, "0")));
  const exists = year >= 1970 && new Date(time).getUTCMonth() === month - 1 && hour < 24 && minute < 60 && second < 60;
  if (!exists) refuse(text, "is not a date and time that exists, from 1970 on.");
  if (zone === undefined || /^(z|utc|gmt)$/.test(zone)) return time;
  if (zone === "" && new Date(time).getTimezoneOffset() === 0) return time;
  const [, sign, hours, minutes = 0] = /^(?:utc|gmt)?([+-])([01]?\d)(?::?([0-5]\d))?$/.exec(zone) ?? [];
  if (!sign) refuse(text, "does not say its time zone. Use the 24-hour clock, and end with Z or an offset: +01:00.");
  return time - Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function withNumericMonth(text: string): string {
  const { year, month = "", day, rest } = (DAY_FIRST.exec(text) ?? MONTH_FIRST.exec(text))?.groups ?? {};
  return MONTHS.includes(month) ? `${year}-${MONTHS.indexOf(month) + 1}-${day}${rest}` : text;
}

function refuse(text: string, why: string): never {
  throw new OpsbeltError("invalid", `"${clip(text, LONGEST)}" ${why}`);
}
