import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, test, vi } from "vitest";
import { blocksOf, render } from "../../src/cli/chat/markdown.ts";
import { diagnose } from "../../src/cli/diagnose.ts";
import { sandbox } from "../support/sandbox.ts";
import { ALLOW_CHANGES, ASK_FOR_CHANGES, scripted, shell } from "./setup.ts";

test("ask prints only the answer on stdout, takes piped context, and runs nothing that needs approval", async () => {
  const answer = ({ messages }) => `**Cause**: ${/ENO\w+/.exec(messages[1].content)}\x1b[2J`;
  const script = [shell("touch made", "Fixing."), answer, ({ messages }) => `${messages.length} messages`];
  const { cli, cwd } = await scripted(script, { config: ASK_FOR_CHANGES });
  const { code, stdout, stderr } = await cli(["ask", "why", "down?"], { input: "error ENOSPC\n" });

  expect([code, stdout]).toEqual([0, "**Cause**: ENOSPC\\x1b[2J\n"]);
  expect(stderr).toMatch(
    /Fixing.*local {2}touch made · not run: needs approval.*opsbelt approve \w+.*2 rounds · 1 call/s,
  );
  expect(stderr).not.toContain("\x1b");
  expect(existsSync(join(cwd, "made"))).toBe(false);

  const resumed = JSON.parse((await cli(["ask", "--continue", "--json", "sure?"])).stdout);
  expect(resumed).toMatchObject({ status: "complete", text: "6 messages" });
  const [listed, report] = await Promise.all([cli(["conversations"]), cli(["conversations", "export"])]);
  expect(listed.stdout).toMatch(new RegExp(`${resumed.conversation} .* why down\\?`));
  expect(report.stdout).toContain("# Incident report: why down?");
});

test("chat with no terminal takes a question a line, and a failed model ends it with status 4", async () => {
  const script = ["One.", ({ messages }) => `Two of ${messages.length}.`, { status: 503 }];
  const { cli } = await scripted(script, { agent: { retries: 0 } });
  const { code, stdout, stderr } = await cli(["chat"], { input: "first\r\n\n/var/log is full\nthird\nfourth\n" });
  expect([code, stdout]).toEqual([4, "One.\nTwo of 4.\n"]);
  expect(stderr).toContain("HTTP 503");
});

test("chat exports to a new file, and says so when the name is taken", async () => {
  const { cli, cwd } = await scripted(["One."]);
  const { stderr } = await cli(["chat"], { input: "first\n/export a.md\n/export a.md\n" });
  expect(stderr).toContain("a.md exists. Give another name.");
  expect(readFileSync(join(cwd, "a.md"), "utf8")).toContain("> One.");
});

test("Ctrl-C stops the running command and ends ask with status 130", async () => {
  const { start, cwd } = await scripted([shell("echo $$ > new; mv new pid; exec sleep 60")], { config: ALLOW_CHANGES });
  const { child, done } = start(["ask", "wait"]);
  await vi.waitUntil(() => existsSync(join(cwd, "pid")), { timeout: 20_000 });
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining("Interrupted") });
  expect(() => process.kill(Number(readFileSync(join(cwd, "pid"), "utf8")), 0)).toThrow("ESRCH");
});

test("with no model, ask says what to set", async () => {
  const result = await sandbox().cli(["ask", "why?"]);
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("Set ANTHROPIC_API_KEY") });
});

test("examples/agent.mjs runs on the built library", async () => {
  const { write, env, cwd } = await scripted([shell("df /"), ({ last }) => last]);
  const library = join(dirname(inject("cli")), "index.js");
  const file = write("agent.mjs", readFileSync("examples/agent.mjs", "utf8").replace('"opsbelt"', `"${library}"`));
  expect((await promisify(execFile)(process.execPath, [file], { env, cwd })).stdout).toContain("[exit_code=0]");
});

test("doctor tries the model", async () => {
  const { runtime } = await scripted(["ok", { status: 400, message: "does not support tools" }], { env: { PATH: "" } });
  const opened = await runtime();
  const check = async () =>
    (await diagnose(opened, new AbortController().signal)).find(({ subject }) => subject === "model");
  expect((await check()).state).toBe("ok");
  expect(await check()).toMatchObject({ state: "failed", detail: expect.stringContaining("can call tools") });
});

test.each([
  ["**Cause:** `df` on <none>, *.log and *.gz, __init__", "Cause: `df` on <none>, *.log and *.gz, __init__"],
  [
    "1. one two three four five six seven eight nine ten eleven\n   - a",
    "1. one two three four five six seven eight nine ten\n   eleven\n   • a",
  ],
  ["| 主机 | use |\n|-|-|\n| web1 | 9% |", "主机  use\nweb1  9%"],
  ["| do | with |\n|-|-|\n| find | `ps aux | grep x` |", "do    with\nfind  `ps aux | grep x`"],
  ["| do | with |\n|-|-|\n| find | ps aux | grep x |", "| do | with |\n|-|-|\n| find | ps aux | grep x |"],
  ["[error]: one\n[error]: two", "[error]: one\n[error]: two"],
  ["rm /var/**/a /x/**/b and **/var** too", "rm /var/**/a /x/**/b and /var too"],
  ["[docs](http://x.test)\x1b]0;title\x07", "docs (http://x.test)\\x1b]0;title\\x07"],
  [`\`\`\`sh\n${"x ".repeat(40)}\n\`\`\``, `\`\`\`sh\n${"x ".repeat(40)}\n\`\`\``],
])("Markdown for a terminal: %j", (markdown, shown) => {
  expect(render(blocksOf(markdown), 52, (_format, text) => text)).toBe(shown);
});

test("Markdown that nests without end is shown as it is", () => {
  const deep = `${"> ".repeat(10_000)}x`;
  expect(render(blocksOf(deep), 80, (_format, text) => text)).toBe(deep);
});
