import { counted } from "../core/text.ts";
import type { CallEntry, Usage } from "./transcript.ts";

/** How a call ended, in a word or two. */
export function wordOutcome({ result, approval }: CallEntry): string {
  if (!result) return "outcome unknown";
  if (result.status === "denied") return approval?.verdict === "declined" ? "declined" : "denied";
  if (result.status === "pending") return "not run: needs approval";
  if (result.status === "error") return result.fault === "internal" ? "error" : (result.fault ?? "error");
  return result.status === "failed" && result.exit_code !== undefined ? `exit ${result.exit_code}` : result.status;
}

export function wordDuration(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  return ms < 60_000
    ? `${(ms / 1_000).toFixed(1)} s`
    : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1_000) % 60} s`;
}

export function wordUsage({ input_tokens: input, cached_tokens: cached, output_tokens: output }: Usage): string {
  if (input + output === 0) return "no token count";
  const share = cached > 0 ? ` (${Math.round((100 * cached) / input)}% cached)` : "";
  return `${counted(input, "token")} in${share}, ${counted(output, "token")} out`;
}
