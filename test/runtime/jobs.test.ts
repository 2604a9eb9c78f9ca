import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defineTool, z } from "../../src/index.ts";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { written } from "../support/wait.ts";

const UNTIL_GO = "until [ -e go ]; do sleep 0.02; done";
const hasty = defineTool({
  name: "hasty",
  description: "A shell with a very short default timeout.",
  input: z.object({ script: z.string(), timeout: z.number().optional() }),
  timeout: 0.3,
  plan: ({ script, timeout }) => ({ effects: [{ kind: "script", script }], timeout }),
});

/** Waits on a job until it has ended, and gives all that it said. */
async function follow(runtime, first) {
  const results = [first];
  while (results.at(-1).status === "running") results.push(await runtime.call("job_wait", { id: first.job_id }));
  return { last: results.at(-1), text: results.map(({ text }) => text).join("\n") };
}

test("a long call becomes a job that gives each line once, and its exit code also after the end", async () => {
  const box = sandbox();
  const runtime = await box.runtime();
  const first = await runtime.call(
    "shell",
    { command: `echo one; ${UNTIL_GO}; echo two; exit 4` },
    { ...approve, jobAfterMs: 1000 },
  );
  expect(first.status).toBe("running");
  expect(first.text).toMatch(/^one\n.*\n\[job_id=job_\w+\]$/);
  expect((await runtime.call("job_wait", { id: first.job_id, timeout: 0.05 })).text).not.toContain("one\n");

  box.write("go", "");
  const { last } = await follow(runtime, first);
  expect(last).toMatchObject({ status: "failed", exit_code: 4, text: "two\n[exit_code=4]" });
  expect((await runtime.call("job_wait", { id: first.job_id })).text).toBe(last.text);
  expect(readAudit(box.stateDir, { tool: "shell" })).toMatchObject([{ outcome: "finished", exit_code: 4 }]);
});

test("a default timeout stops a read, and a larger one that is asked for holds", async () => {
  const runtime = await sandbox().runtime({ customTools: [hasty] });
  expect(await runtime.call("hasty", { script: "sleep 30" })).toMatchObject({ status: "error", fault: "timeout" });
  expect(await runtime.call("hasty", { script: "sleep 0.6", timeout: 20 })).toMatchObject({ status: "ok" });
});

test("a change outlives its default timeout as a job, or is waited for", async () => {
  const box = sandbox();
  const runtime = await box.runtime({ customTools: [hasty] });
  await runtime.call("shell", { command: "true" });
  const first = await runtime.call("hasty", { script: `${UNTIL_GO}; touch a` }, approve);
  expect(first.status).toBe("running");
  box.write("go", "");
  expect((await follow(runtime, first)).last.exit_code).toBe(0);
  expect(existsSync(join(box.cwd, "a"))).toBe(true);
  expect(
    await runtime.call("hasty", { script: "sleep 0.6; touch b" }, { ...approve, waitForChange: true }),
  ).toMatchObject({ exit_code: 0 });
});

test("job_stop interrupts first", async () => {
  const box = sandbox();
  const runtime = await box.runtime();
  const command = `trap 'echo cleaned up; exit' INT; echo > ready; ${UNTIL_GO}`;
  const { job_id: id } = await runtime.call("shell", { command }, { ...approve, jobAfterMs: 1000 });
  await written(join(box.cwd, "ready"));
  const stopped = await runtime.call("job_stop", { id });
  expect(stopped.status).toBe("ok");
  expect(stopped.text).toMatch(/cleaned up\nEnded by job_stop/);
  expect(readAudit(box.stateDir, { tool: "shell" })[0].outcome).toBe("stopped");
});

test("a job belongs to its caller", async () => {
  const runtime = await sandbox().runtime();
  const { job_id: id } = await runtime.call("shell", { command: "sleep 30" }, { jobAfterMs: 50 });
  for (const tool of ["job_wait", "job_stop"]) {
    const result = await runtime.as({ caller: "other" }).call(tool, { id });
    expect(result).toMatchObject({ status: "error", fault: "invalid" });
    expect(result.text).not.toContain(id);
  }
});

test("a tool that ignores its signal still ends at the deadline", async () => {
  const deaf = defineTool({
    name: "deaf",
    description: "Never answers.",
    input: z.object({}),
    timeout: 0.1,
    plan: () => ({ effects: [{ kind: "declared", summary: "wait", risk: "safe", reason: "only waits" }] }),
    run: () => new Promise(() => {}),
  });
  expect(await (await sandbox().runtime({ customTools: [deaf] })).call("deaf")).toMatchObject({ fault: "timeout" });
});
