import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defineTool, z } from "../../src/index.ts";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { verifyAudit } from "../../src/runtime/audit/verify.ts";
import { harmlessChange } from "../support/change.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { written } from "../support/wait.ts";

const chainsOf = ({ stateDir }) =>
  readdirSync(join(stateDir, "audit")).flatMap((name) =>
    name.endsWith(".jsonl") ? join(stateDir, "audit", name) : [],
  );

async function withHistory() {
  const box = sandbox();
  const runtime = await box.runtime();
  await runtime.call("shell", { command: "echo one" });
  await runtime.call("shell", harmlessChange(box).args, approve);
  await runtime.call("shell", { command: `touch ${box.stateDir}/x` });
  await runtime.call("shell", { comand: "typo" });
  await runtime.as({ caller: "other" }).call("nonesuch", {});
  await runtime.call("shell", { command: "sleep 30", timeout: 0.2 });
  await runtime.close();
  return box;
}

test("every call is recorded with who, what, where, level, decision, approver and outcome", async () => {
  const box = await withHistory();
  expect(JSON.parse((await box.cli(["audit", "--json"])).stdout)).toMatchObject([
    {
      v: 1,
      caller: "library",
      action: "echo one",
      target: { cwd: box.cwd },
      risk: "safe",
      decision: "allow",
      outcome: "finished",
      exit_code: 0,
    },
    { risk: "high", decision: "ask", approval: { verdict: "approved", by: "test" }, outcome: "finished" },
    { risk: "critical", decision: "deny", outcome: "not_started" },
    { action: '{"comand":"typo"}', decision: "invalid", outcome: "not_started" },
    { caller: "other", tool: "nonesuch", decision: "invalid" },
    { action: "sleep 30", outcome: "stopped" },
  ]);
  expect(statSync(box.stateDir).mode & 0o777).toBe(0o700);
  expect(statSync(chainsOf(box)[0]).mode & 0o777).toBe(0o600);
});

test("filters narrow it", async () => {
  const box = await withHistory();
  const count = (filter) => readAudit(box.stateDir, filter).length;
  const filters = [
    { risk: "high" },
    { caller: "oth*" },
    { decision: "invalid" },
    { outcome: "stopped" },
    { grep: "ECHO ONE" },
    { limit: 4 },
    { since: Date.now() + 1000 },
    { until: 1 },
    { host: "web1" },
  ];
  expect(filters.map(count)).toEqual([2, 1, 2, 1, 1, 4, 0, 0, 0]);
  const { stdout } = await box.cli(["audit", "--since", "1h", "--risk", "CRITICAL"]);
  expect(stdout.trim().split("\n")).toHaveLength(2);
});

describe("verify", () => {
  const editLines = (edit) => (file) =>
    writeFileSync(file, `${edit(readFileSync(file, "utf8").trimEnd().split("\n")).join("\n")}\n`);
  const tamperings = {
    "was edited": editLines((lines) => lines.map((line) => line.replace("echo one", "echo two"))),
    "record 1 is missing": editLines((lines) => lines.slice(1)),
    "record 3 is missing": editLines((lines) => lines.toSpliced(2, 1)),
    "was moved": editLines(([first, second, ...rest]) => [second, first, ...rest]),
    "edited or inserted": editLines((lines) => [...lines, lines.at(-1)]),
    "missing from its end": editLines((lines) => lines.slice(0, -1)),
    "the whole file is missing": (file) => rmSync(file),
    "head file is missing": (file) => rmSync(file.replace(/jsonl$/, "head")),
  };

  test("finds each kind of tampering", async () => {
    const box = await withHistory();
    expect((await verifyAudit(box.stateDir)).problems).toEqual([]);
    for (const [message, tamper] of Object.entries(tamperings)) {
      const copy = { stateDir: join(box.root, message) };
      cpSync(box.stateDir, copy.stateDir, { recursive: true });
      tamper(chainsOf(copy)[0]);
      expect((await verifyAudit(copy.stateDir)).problems.map((problem) => problem.split(".jsonl: ")[1])).toEqual([
        expect.stringContaining(message),
      ]);
    }
    tamperings["was edited"](chainsOf(box)[0]);
    expect(await box.cli(["audit", "verify"])).toMatchObject({ code: 1, stdout: expect.stringContaining("line 1") });
  });

  test("accepts half a line left by a crash", async () => {
    const box = await withHistory();
    appendFileSync(chainsOf(box)[0], '{"v":1,"seq":99,"time":"20');
    expect((await verifyAudit(box.stateDir)).problems).toEqual([]);
    expect(readAudit(box.stateDir)).toHaveLength(6);
  });
});

test("several processes write at once and lose nothing", async () => {
  const box = sandbox();
  const clients = await Promise.all([box.mcp(), box.mcp(), box.mcp()]);
  await Promise.all(
    clients.flatMap(({ call }) => Array.from({ length: 20 }, () => call("shell", { command: "true" }))),
  );
  expect(readAudit(box.stateDir, { outcome: "finished" })).toHaveLength(60);
  expect(await verifyAudit(box.stateDir)).toMatchObject({ chains: 3, problems: [] });
});

test("after kill -9 a change's intent is there, and its outcome is unknown", async () => {
  const box = sandbox();
  const { child, done } = box.start(["call", "shell", "--yes", "command=echo $$ > pid; exec sleep 30"]);
  const pid = Number(await written(join(box.cwd, "pid")));
  expect(readAudit(box.stateDir)[0].outcome).toBe("started");
  child.kill("SIGKILL");
  await done;
  process.kill(pid);
  expect(readAudit(box.stateDir)[0].outcome).toBe("unknown");
  expect((await verifyAudit(box.stateDir)).problems).toEqual([]);
});

test("when the audit cannot be written, a change does not run and a read says so", async () => {
  const box = sandbox();
  box.write(join(box.stateDir, "audit"), "a file in the folder's place");
  const { args, runs } = harmlessChange(box);
  const runtime = await box.runtime();
  expect((await runtime.call("shell", args, approve)).text).toMatch(
    /audit, which cannot be written[\s\S]*Nothing was run/,
  );
  expect(runs()).toBe(0);
  expect((await runtime.call("shell", { command: "echo read" })).text).toMatch(
    /^read\n.*could not be written to the audit.*\n\[exit_code=0\]$/,
  );
});

test("a running process starts a new chain when its folder is removed", async () => {
  const box = sandbox();
  const runtime = await box.runtime();
  await runtime.call("shell", { command: "echo one" });
  rmSync(join(box.stateDir, "audit"), { recursive: true });
  await runtime.call("shell", { command: "echo two" });
  expect(readAudit(box.stateDir)).toMatchObject([{ action: "echo two" }]);
});

test("a dead process's call is unknown, also when another process has its id", async () => {
  const box = await withHistory();
  const [chain] = chainsOf(box);
  writeFileSync(chain, `${readFileSync(chain, "utf8").split("\n")[0]}\n`);
  renameSync(chain, chain.replace(`Z-${process.pid}-`, `Z-${process.ppid}-`));
  expect(readAudit(box.stateDir)[0].outcome).toBe(process.platform === "linux" ? "unknown" : "started");
});

test("a call that ends before it is graded is undecided, not invalid", async () => {
  const stuck = defineTool({
    name: "stuck",
    description: "Never has a plan.",
    input: z.object({}),
    timeout: 0.05,
    plan: () => new Promise(() => {}),
  });
  const box = sandbox();
  const runtime = await box.runtime({ customTools: [stuck] });
  expect((await runtime.call("stuck")).fault).toBe("timeout");
  expect((await runtime.call("shell", { command: "true" }, { signal: AbortSignal.abort() })).fault).toBe("cancelled");
  expect(readAudit(box.stateDir)).toMatchObject(Array(2).fill({ decision: "undecided", outcome: "not_started" }));
});

test("a record is one line of bounded length, whatever the call holds", async () => {
  const box = sandbox();
  const summary = `first\u2028${"word ".repeat(200_000)}last`;
  const wordy = defineTool({
    name: "wordy",
    description: "Has a long action.",
    input: z.object({}),
    plan: () => ({ effects: [{ kind: "declared", summary, risk: "safe", reason: "only reads" }] }),
    run: () => "done",
  });
  await (await box.runtime({ customTools: [wordy] })).call("wordy");
  expect(readAudit(box.stateDir)[0].action).toMatch(/^first\u2028.*\n\[\d+ characters are not shown\]\n.*last$/);
  expect(readFileSync(chainsOf(box)[0], "utf8").includes("\u2028")).toBe(false);
  expect((await verifyAudit(box.stateDir)).problems).toEqual([]);
});
