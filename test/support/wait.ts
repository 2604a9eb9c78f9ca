import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, vi } from "vitest";

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

/** Waits until a file has a whole line in it, and gives its text. */
export function written(file) {
  return eventually(() => {
    const text = existsSync(file) ? readFileSync(file, "utf8") : "";
    expect(text).toMatch(/\n$/);
    return text;
  });
}

/** A zombie counts as ended. */
export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "state=", "-p", String(Number(pid))], { encoding: "utf8" }).startsWith("Z");
  } catch (error) {
    if (error.status !== 1) throw error;
    return false;
  }
}
