import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { sandbox } from "../support/sandbox.ts";

// Not `resourceUsage`, whose figure starts at the size of the parent.
const REPORT_PEAK = String.raw`import { readFileSync, writeFileSync } from "node:fs";
const peak = () => /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
process.on("exit", () => writeFileSync(import.meta.dirname + "/peak", peak()));`;

/** A sandbox whose `run` gives the built command's exit status and words, and fails when it took more memory than this. */
export function capped(megabytes, options = {}) {
  const box = sandbox(options);
  const reporter = box.write(`${box.root}/report.mjs`, REPORT_PEAK);
  box.env.NODE_OPTIONS = `--import=${reporter}`;

  async function run(args, input = "") {
    const { code, stdout, stderr } = await box.cli(args, { input });
    const peak = Number(readFileSync(`${box.root}/peak`, "utf8")) / 1024;
    expect(peak, "peak memory in MB").toBeLessThan(megabytes);
    return { code, text: stdout + stderr };
  }
  const call = (tool, args, ...flags) => run(["call", tool, "-", ...flags], JSON.stringify(args));
  return { ...box, run, call };
}

export function saying(code, words) {
  return { code, text: expect.stringMatching(words) };
}
