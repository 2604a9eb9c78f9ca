import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { person } from "../devops/support.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { run, waitFor } from "./components/process.ts";
import { startTerraform } from "./components/terraform.ts";

const SLOW = `resource "terraform_data" "slow" {
  provisioner "local-exec" { command = "touch started; sleep 60" }
}`;

describe.each(["terraform", "tofu"])("%s", (program) => {
  async function setUp(files = undefined, rules = []) {
    const module = await startTerraform({ program, files });
    onTestFinished(module.stop);
    const path = (await run(["which", program])).trim();
    const box = sandbox({
      config: { toolsets: ["terraform"], rules, programs: { terraform: { path } } },
      env: module.env,
    });
    const runtime = await box.runtime();
    const call = (tool, args, options = {}) => runtime.call(tool, { cwd: module.dir, ...args }, options);
    const size = async () => JSON.parse(await module.terraform("output", "-json")).size?.value;
    const rewrite = (text) => writeFileSync(join(module.dir, "main.tf"), text);
    return { ...box, ...module, runtime, call, size, rewrite };
  }

  test("an MCP client plans, applies and destroys", async () => {
    const { mcp, dir, size } = await setUp();
    const questions = [];
    const elicit = ({ params }) => {
      questions.push(params.message);
      return { action: "accept", content: {} };
    };
    const { call } = await mcp({ elicit });
    const text = async (tool, args = {}) => (await call(tool, { cwd: dir, ...args })).text;

    expect(await text("terraform_init")).toContain("successfully initialized");
    expect(await text("terraform_plan", { var: { size: "large" } })).toContain("1 to add");
    expect(await text("terraform_apply")).toMatch(/1 to add[\s\S]*nothing was changed/);
    expect(await size()).toBeUndefined();
    expect(await text("terraform_apply", { auto_approve: true, var: { size: "large" } })).toContain("1 added");
    expect(questions.at(-1)).toMatch(/workspace default[\s\S]*input += "large"[\s\S]*1 to add/);
    expect(await text("terraform_output", { name: "size" })).toContain('"large"');
    expect(await text("terraform_destroy")).toMatch(/1 to destroy[\s\S]*nothing was changed/);
    expect(await size()).toBe("large");
    expect(await text("terraform_destroy", { auto_approve: true })).toContain("1 destroyed");
    expect(questions.at(-1)).toContain("1 to destroy");
    expect(await size()).toBeUndefined();
  });

  test("applies the plan that was shown, also in a later process, and then deletes it", async () => {
    const { call, cli, runtime, dir, stateDir, size, rewrite } = await setUp();
    const args = { command: "apply -var size=shown -parallelism 2" };
    const { approval_id } = await call("terraform", args);
    const saved = join(stateDir, "approvals", approval_id, "scratch/plan");
    expect(statSync(saved).mode & 0o077).toBe(0);
    rewrite('variable "size" {}\noutput "size" { value = "swapped" }');
    runtime.approvals.answer(approval_id, { verdict: "approved", by: "test" });
    expect((await call("terraform", args)).status).toBe("ok");
    expect(await size()).toBe("shown");
    expect(readdirSync(join(stateDir, "approvals"))).toEqual([]);

    const viaCli = ["call", "terraform", "command=destroy -var size=x", `cwd=${dir}`];
    const id = /approval_id=(\w+)/.exec((await cli(viaCli)).stdout)[1];
    runtime.approvals.answer(id, { verdict: "approved", by: "test" });
    expect((await cli(viaCli)).stdout).toContain("1 destroyed");
  });

  test("shows and applies a copy of the caller's own plan file", async () => {
    const { call, terraform, size } = await setUp();
    expect((await call("terraform_plan", { out: "p", var: { size: "first" } }, approve)).status).toBe("ok");
    const seen = person({ meanwhile: () => terraform("plan", "-out=p", "-var=size=second") });
    await call("terraform", { command: "apply p" }, seen);
    expect(seen.preview).toContain('"first"');
    expect(await size()).toBe("first");
  });

  test("applies nothing when there was no plan to show", async () => {
    const { call, rewrite, runtime, terraform } = await setUp();
    const seen = person({ meanwhile: () => rewrite('resource "terraform_data" "unseen" {}') });
    rewrite("resource {");
    const result = await call("terraform_apply", { auto_approve: true }, seen);
    expect(seen.preview).toMatch(/^No preview: [\s\S]*Approving this applies nothing/);
    expect(seen.requests[0].repeatable).toBe(false);
    expect(result).toMatchObject({ status: "failed", text: expect.stringContaining("Nothing was applied") });
    expect(await terraform("plan")).toContain("1 to add");

    const late = person({ meanwhile: () => terraform("plan", "-out=late") });
    expect((await call("terraform", { command: "apply late" }, late)).text).toContain("Nothing was applied");
    expect(await terraform("plan")).toContain("1 to add");
    expect(runtime.approvals.pending()).toEqual([]);
  });

  test("where even a plan must be approved, only a saved one is applied", async () => {
    const { call, size, terraform } = await setUp(undefined, [{ action: "ask", tools: ["terraform*"] }]);
    expect((await call("terraform_apply", { auto_approve: true }, approve)).text).toContain("plan -out=FILE");
    expect(await size()).toBeUndefined();
    await call("terraform_plan", { out: "p", var: { size: "first" } }, approve);
    const seen = person({ meanwhile: () => terraform("plan", "-out=p", "-var=size=second") });
    await call("terraform", { command: "apply p" }, seen);
    expect(seen.preview).toContain("would itself need approval");
    expect(await size()).toBe("first");
  });

  test("refuses a plan whose state moved on", async () => {
    const { call, terraform } = await setUp();
    await terraform("apply", "-auto-approve");
    const seen = person({ meanwhile: () => terraform("apply", "-auto-approve", "-var=size=theirs") });
    const result = await call("terraform_apply", { auto_approve: true, var: { size: "mine" } }, seen);
    expect(result).toMatchObject({ status: "failed", text: expect.stringContaining("stale") });
  });

  test("stays in the workspace that was shown", async () => {
    const { call, terraform, size } = await setUp();
    expect((await call("terraform", { command: "workspace new staging" }, approve)).status).toBe("ok");
    const seen = person({ meanwhile: () => terraform("workspace", "select", "default") });
    await call("terraform_apply", { auto_approve: true }, seen);
    expect(seen.requests[0].target.workspace).toBe("staging");
    expect(await size()).toBeUndefined();
    await call("terraform", { command: "workspace select staging" }, approve);
    expect(await size()).toBe("small");
  });

  test("releases its lock when it is stopped", async () => {
    const { call, dir, terraform } = await setUp({ "main.tf": SLOW });
    const stop = new AbortController();
    const applying = call("terraform_apply", { auto_approve: true }, { ...approve, signal: stop.signal });
    await waitFor("the provisioner", () => existsSync(join(dir, "started")));
    const lock = join(dir, ".terraform.tfstate.lock.info");
    expect(existsSync(lock)).toBe(true);
    stop.abort();
    expect((await applying).text).toMatch(/Interrupt received[\s\S]*state lock/);
    expect(existsSync(lock)).toBe(false);
    expect(await terraform("state", "list")).toContain("terraform_data.slow");
  });

  test("drains a long plan, and leaves no lock", async () => {
    const { call, dir } = await setUp({ "main.tf": 'resource "terraform_data" "many" { count = 300 }' });
    const result = await call("terraform_plan", {});
    expect(result).toMatchObject({
      status: "ok",
      output_id: expect.any(String),
      text: expect.stringContaining("300 to add"),
    });
    expect(existsSync(join(dir, ".terraform.tfstate.lock.info"))).toBe(false);
  });

  test("every tool reports failure, and none waits for input", async () => {
    const { call, rewrite } = await setUp({ "main.tf": 'variable "needed" {}' });
    const seen = person();
    const fails = async (tool, args, wanted) =>
      expect(await call(tool, args, seen)).toMatchObject({ status: "failed", text: expect.stringMatching(wanted) });
    await fails("terraform_plan", {}, /No value for required variable/);
    await fails("terraform_apply", { auto_approve: true }, /No value for required variable/);
    expect(seen.preview).toMatch(/^No preview: .*failed:[\s\S]*required variable/);
    rewrite("resource {");
    await fails("terraform_init", {}, /Error/);
    await fails("terraform_destroy", {}, /Error/);
    rewrite('output "a" { value = 1 }');
    await call("terraform_apply", { auto_approve: true }, approve);
    await fails("terraform_output", { name: "absent" }, /not found/);
  });
});
