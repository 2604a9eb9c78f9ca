import { spawn } from "node:child_process";
import { inject, onTestFinished } from "vitest";
import { shellJoin } from "../../src/core/text.ts";

/** Runs the built command on a pseudo-terminal, and types `typed` when it asks. */
export function atTerminal({ env, cwd }, args, typed) {
  const command = [process.execPath, inject("cli"), ...args];
  const scriptArgs =
    process.platform === "linux"
      ? ["-qec", `exec ${shellJoin(command)}`, "/dev/null"]
      : ["-q", "/dev/null", ...command];
  const child = spawn("script", scriptArgs, { env, cwd });
  onTestFinished(() => child.kill("SIGKILL"));
  let screen = "";
  let answered = false;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
    if (answered || !screen.includes("Approve?")) return;
    answered = true;
    child.stdin.write(typed);
  });
  return new Promise((resolve, reject) => child.on("error", reject).on("close", (code) => resolve({ code, screen })));
}
