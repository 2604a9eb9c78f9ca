export const RISKS = ["safe", "low", "medium", "high", "critical"] as const;
export type Risk = (typeof RISKS)[number];

/** From the strictest to the loosest. */
export const MODES = ["readonly", "strict", "balanced"] as const;
export type Mode = (typeof MODES)[number];

export type Decision = "allow" | "ask" | "deny";

const RANK: Record<Risk, number> = { safe: 0, low: 1, medium: 2, high: 3, critical: 4 };

export function atLeast(risk: Risk, floor: Risk): boolean {
  return RANK[risk] >= RANK[floor];
}

export function higherRisk(a: Risk, b: Risk): Risk {
  return atLeast(a, b) ? a : b;
}

export function stricterMode(a: Mode, b: Mode): Mode {
  return MODES.indexOf(a) <= MODES.indexOf(b) ? a : b;
}
