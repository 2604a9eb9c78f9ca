import { join } from "node:path";
import { expect, test } from "vitest";
import { harmlessChange } from "../support/change.ts";
import { sandbox } from "../support/sandbox.ts";
import { atTerminal } from "../support/terminal.ts";
import { isRunning, written } from "../support/wait.ts";

test.each([
  [0, ["call", "shell", '{"command": "true"}']],
  [1, ["call", "shell", "command=false"]],
  [2, ["call", "shell", "ls"]],
  [2, ["call", "shell", "cmd=ls"]],
  [2, ["tools", "--mode", "lax"]],
  [2, ["nonesuch"]],
  [3, ["call", "shell", "command=./unknown"]],
  [3, ["--mode", "READONLY", "call", "shell", "command=touch x", "--yes"]],
  [4, ["call", "shell", "command=sleep 30", "timeout=0.2"]],
])("exits %i for %j", async (code, args) => {
  const result = await sandbox().cli(args);
  expect(result.code).toBe(code);
  expect(result.stdout + result.stderr).not.toMatch(/^$|\n\s+at /);
});

test("a missing program is named with the PATH searched, by a call and by doctor", async () => {
  const box = sandbox({ env: { PATH: "/nowhere" }, config: { programs: { helm: { path: "/opt/none/helm" } } } });
  const [call, doctor] = await Promise.all([box.cli(["call", "kubectl", "command=get pods"]), box.cli(["doctor"])]);
  expect(call).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/kubectl was not found on PATH \(\/nowhere\).*programs.kubectl.path/),
  });
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL +helm: .*programs.helm.path/) });
});

test("--json prints the result object, and --yes approves one call", async () => {
  const box = sandbox();
  harmlessChange(box);
  const { stdout } = await box.cli(["call", "shell", "-", "--json", "--yes"], { input: '{"command": "./change.sh"}' });
  expect(JSON.parse(stdout)).toMatchObject({ status: "ok", risk: "high", exit_code: 0, data: { stdout: "changed\n" } });
  expect((await box.cli(["call", "shell", "command=./change.sh"])).code).toBe(3);
});

test.each([
  ["y\n", 0, 1],
  ["\n", 3, 0],
  ["\x04", 3, 0],
  ["\x03", 130, 0],
])("typing %j at the terminal exits %i", async (typed, code, expectedRuns) => {
  const box = sandbox();
  const { runs } = harmlessChange(box);
  expect((await atTerminal(box, ["call", "shell", "command=./change.sh"], typed)).code).toBe(code);
  expect(runs()).toBe(expectedRuns);
});

test("Ctrl-C stops the running command", async () => {
  const box = sandbox();
  const { child, done } = box.start(["call", "shell", "--yes", "command=echo $$ > pid; sleep 30"]);
  const pid = await written(join(box.cwd, "pid"));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining("Cancelled") });
  expect(isRunning(pid)).toBe(false);
});

test("risk shows level, decision and the part that caused them", async () => {
  const { code, stdout } = await sandbox().cli(["risk", "df -h && systemctl restart nginx"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^risk: high\ndecision: ask.*\n- systemctl restart nginx: \w+.*\n$/);
});

test("risk --jsonl answers each line in step, however the file was saved", async () => {
  const input = '\uFEFF{"command":"df -h"}\r\n\r\nnot json\r\n{"command":"mkfs.ext4 /dev/sda1"}';
  const { code, stdout } = await sandbox().cli(["risk", "--jsonl"], { input });
  expect(code).toBe(2);
  expect(stdout.trim().split("\n").map(JSON.parse)).toMatchObject([
    { risk: "safe", decision: "allow" },
    { decision: "deny", reasons: [expect.stringContaining("line 3")] },
    { risk: "critical", decision: "deny" },
  ]);
});

test("tools --json lists name, description and schema", async () => {
  const tools = JSON.parse((await sandbox().cli(["tools", "--json", "--tools", "shell"])).stdout);
  expect(Object.keys(tools[0])).toEqual(["name", "description", "inputSchema"]);
  expect(tools[0].inputSchema.required).toEqual(["command"]);
});

test("risk grades an unquoted command as it was typed", async () => {
  const box = sandbox();
  expect((await box.cli(["risk", "df", "-h"])).stdout).toContain("df -h: ");
  expect((await box.cli(["risk", "--", "sh", "-c", "systemctl restart nginx"])).stdout).toContain("restarts");
});

test("doctor finds a rule that a misspelt name keeps from applying", async () => {
  const config = { rules: [{ action: "deny", tools: ["shel", "git_*"], hosts: ["local"] }] };
  const { code, stdout } = await sandbox({ env: { PATH: "/nowhere" }, config }).cli(["doctor"]);
  expect(code).toBe(1);
  expect(stdout.match(/^FAIL.*/gm)).toEqual(['FAIL  rule 1: "shel" matches none of the tools. Did you mean "shell"?']);
});
