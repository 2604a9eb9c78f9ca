import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { SCENARIOS } from "../../eval/scenarios.ts";
import { investigator } from "../agent/investigator.ts";
import { scripted, shell } from "../agent/setup.ts";
import { startMockModel } from "../support/mock-model.ts";
import { sandbox } from "../support/sandbox.ts";

test.each(Object.keys(SCENARIOS))(
  "ask finds the cause of %s, and repairs it only once that is approved",
  async (name) => {
    const { incident, config, env, stop } = await SCENARIOS[name]();
    onTestFinished(stop);
    const model = await startMockModel(investigator);
    onTestFinished(model.stop);
    const box = sandbox({ config: { ...config, mode: "strict", agent: model.config }, env });
    async function ask() {
      const { stdout, stderr } = await box.cli(["ask", "--json", incident.symptom]);
      const answer = JSON.parse(stdout);
      expect(answer.status, stderr).toBe("complete");
      expect(answer.text).toContain(incident.cause);
      return answer.calls.filter(({ risk }) => risk !== "safe").map(({ result }) => result);
    }

    const changes = await ask();
    expect(changes).toMatchObject([{ status: "pending" }]);
    expect(await incident.resolved()).toBe(false);

    (await box.runtime()).approvals.answer(changes[0].approval_id, { verdict: "approved", by: "test" });
    expect(await ask()).toMatchObject([{ status: "ok" }]);
    expect(await incident.resolved()).toBe(true);
  },
  240_000,
);

test("chat in a terminal: a yes typed ahead is dropped, then a note, a yes, Ctrl-C and a paste", async () => {
  const script = [
    async () => {
      await new Promise((resolve) => child.stdin.write("y\r", () => setTimeout(resolve, 300)));
      return shell("touch declined");
    },
    ({ last }) => shell("touch approved", `Heard: ${last.split("note: ")[1]}`),
    shell("touch waiting; sleep 60"),
    ({ question }) => `Got ${JSON.stringify(question.split("\n\n")[0])}`,
  ];
  const config = { rules: [{ action: "ask", min_risk: "low" }] };
  const { env, cwd } = await scripted(script, { config, env: { TERM: "xterm-256color", NO_COLOR: "1" } });
  const command = `stty cols 100 rows 40; exec '${process.execPath}' '${inject("cli")}' chat`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { env, cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  let [screen, read] = ["", 0];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  async function after(text, keys = "") {
    await vi.waitFor(() => expect(screen.slice(read)).toContain(text), { timeout: 30_000 });
    read = screen.indexOf(text, read) + text.length;
    child.stdin.write(keys);
  }

  await after("›", "fix it\r");
  await after("decline with:", "not that file\r");
  await after("Heard: not that file");
  await after("decline with:", "y\r");
  await after("decline with:", "y\r");
  await vi.waitUntil(() => existsSync(join(cwd, "waiting")), { timeout: 30_000 });
  child.stdin.write("\x03");
  await after("Interrupted.");
  await after("›", "\x1b[200~one\rtwo\x1b[201~\r");
  await after('Got "one\\ntwo"');
  await after("›", "\x04");
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(readdirSync(cwd)).toEqual(["approved", "waiting"]);
  expect(screen).not.toMatch(/\[\d+m/);
});
