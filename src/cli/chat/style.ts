import { styleText } from "node:util";
import type { Risk } from "../../core/risk.ts";

export type Format = Parameters<typeof styleText>[0];
export type Paint = (format: Format, text: string) => string;

export const RISK_FORMATS: Record<Risk, Format> = {
  safe: "green",
  low: "cyan",
  medium: "yellow",
  high: "red",
  critical: "magenta",
};

/** Colours text for a terminal that takes colour. Node reads NO_COLOR and TERM. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  const colourful = stream.isTTY && stream.hasColors();
  return (format, text) => (colourful && text ? styleText(format, text, { validateStream: false }) : text);
}
