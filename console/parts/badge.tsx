import type { ComponentChildren, VNode } from "preact";
import type { Risk } from "../../src/core/risk.ts";

export type Tone = "plain" | "good" | "info" | "warn" | "high" | "bad";

const RISK_TONES: Record<Risk, Tone> = { safe: "good", low: "info", medium: "warn", high: "high", critical: "bad" };

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function RiskBadge({ risk }: { risk: Risk | undefined }): VNode | null {
  return risk ? <Badge tone={RISK_TONES[risk]}>{risk}</Badge> : null;
}
