const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
const TIME_STEPS = [1 / 60, 1 / 12, 1 / 4, 1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((step) => step * MINUTE);

/** Round values that enclose a range. It starts at zero unless that would flatten the line. */
export function valueTicks(least: number, most: number): number[] {
  const low = least >= 0 && (least < most / 2 || least === most) ? 0 : least;
  const span = most - low || Math.abs(most) || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 4));
  const step = unit * ([1, 2, 5].find((factor) => unit * factor >= span / 4) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(most / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

/** At most `count` round moments of local time within a range. */
export function timeTicks(start: number, end: number, count: number): number[] {
  const least = (end - start) / count;
  const step = TIME_STEPS.find((candidate) => candidate >= least) ?? Math.ceil(least / DAY) * DAY;
  const offset = new Date(start).getTimezoneOffset() * MINUTE;
  const first = Math.ceil((start - offset) / step) * step + offset;
  return Array.from({ length: Math.floor((end - first) / step) + 1 }, (_, index) => first + index * step);
}

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];

/** "0.25", "1.5k", "3.221G". */
export function amount(value: number, digits = 4): string {
  const power = Math.min(Math.max(0, Math.floor(Math.log10(Math.abs(value)) / 3)), PREFIXES.length - 1);
  return `${Number((value / 1_000 ** power).toPrecision(digits))}${PREFIXES[power]}`;
}
