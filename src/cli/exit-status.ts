import type { Fault, Result } from "../core/result.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, denied: 3, unavailable: 4, interrupted: 130 } as const;

export function exitStatusOf({ status, fault = "internal" }: Result): number {
  if (status === "error") return exitStatusOfFault(fault);
  if (status === "denied" || status === "pending") return EXIT.denied;
  return status === "failed" ? EXIT.failed : EXIT.ok;
}

export function exitStatusOfFault(fault: Fault): number {
  if (fault === "invalid") return EXIT.usage;
  if (fault === "cancelled") return EXIT.interrupted;
  return fault === "internal" ? EXIT.failed : EXIT.unavailable;
}
