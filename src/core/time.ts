import { OpsbeltError } from "./errors.ts";

export function parseTime(text: string, now = Date.now()): number {
  const [, amount, unit = ""] = /^(?:now)?-?(\d+)([smhd])$/.exec(text) ?? [];
  const time = amount ? now - Number(amount) * ({ s: 1e3, m: 6e4, h: 36e5, d: 864e5 }[unit] ?? 0) : Date.parse(text);
  if (Number.isNaN(time)) throw new OpsbeltError("invalid", `"${text}" is not a time. Write 2h, or 2027-01-02T03:00Z.`);
  return time;
}
