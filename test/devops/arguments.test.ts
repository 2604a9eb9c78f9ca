import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inputSchemaOf } from "../../src/runtime/input-schema.ts";
import { loadEverything } from "../../src/setup/toolbox.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { echoing, PROGRAMS, person } from "./support.ts";

const words = (result) => result.data.stdout.split("\n")[0];

describe("a CLI tool", () => {
  test("splits by quoting rules, with or without the program's name", async () => {
    const { runtime } = await echoing();
    for (const command of ["exec p -- sh -c 'echo a b'", `kubectl exec p -- sh -c "echo a b"`]) {
      expect(words(await runtime.call("kubectl", { command }, approve))).toBe("<exec><p><--><sh><-c><echo a b>");
    }
    const jsonpath = await runtime.call(
      "kubectl",
      { command: "get pods -o jsonpath={.items[*].metadata.name}" },
      approve,
    );
    expect(words(jsonpath)).toBe("<get><pods><-o><jsonpath={.items[*].metadata.name}>");
  });

  test.each(["get pods | grep web", "get pods > out", "get pods; id", "get $(id)"])("refuses %s", async (command) => {
    const result = await (await echoing()).runtime.call("kubectl", { command }, approve);
    expect(result).toMatchObject({ status: "error", fault: "invalid" });
    expect(result.text).toContain("shell tool");
  });

  test("wants arguments, and runs tofu when that is the name given", async () => {
    const { runtime } = await echoing();
    expect((await runtime.call("git", { command: " git " })).text).toContain("Give git its arguments");
    const seen = person();
    await runtime.call("terraform", { command: "tofu validate" }, seen);
    expect(seen.graded.action).toBe("tofu validate");
  });

  test("names a missing program and the PATH searched, before anyone is asked", async () => {
    const box = sandbox({ env: { PATH: "/nowhere/bin" } });
    const plain = await box.runtime();
    expect(plain.tools().filter(({ name }) => PROGRAMS.includes(name))).toEqual([]);
    const seen = person();
    for (const runtime of [plain, await box.runtime({ toolsets: ["all"] })]) {
      const result = await runtime.call("kubectl", { command: "delete pod web" }, seen);
      expect(result).toMatchObject({ status: "error", fault: "missing" });
      expect(result.text).toMatch(/kubectl was not found on PATH \(\/nowhere\/bin\).*programs\.kubectl\.path/);
    }
    expect(seen.requests).toEqual([]);
  });

  test("runs a configured path that is not on PATH", async () => {
    const box = sandbox({ env: { PATH: "/nowhere/bin" } });
    const path = box.write(join(box.root, "opt/k"), '#!/bin/sh\necho "mine $1"\n', { mode: 0o755 });
    const runtime = await box.runtime({ config: { programs: { kubectl: { path } } } });
    expect((await runtime.call("kubectl", { command: "get pods" })).text).toBe("mine get\n[exit_code=0]");
  });
});

describe("a per-operation tool", () => {
  test("rejects an unknown argument and lists the valid ones", async () => {
    const result = await (await echoing()).runtime.call("kubectl_describe", { resource: "pods", allNamespaces: true });
    expect(result.status).toBe("error");
    expect(result.text).toMatch(/unknown argument "allNamespaces".*resource, name, namespace, context/);
  });

  test("never lets a value become a flag", async () => {
    // The rule stops each call once it is graded.
    const { runtime } = await echoing({ config: { rules: [{ action: "deny", tools: ["*"] }] } });
    const tools = (await loadEverything()).filter(({ name }) => /^(kubectl|docker|git|terraform)_/.test(name));
    expect(tools).toHaveLength(25);
    for (const tool of tools) {
      for (const [field, { type }] of Object.entries(inputSchemaOf(tool).properties)) {
        const value = { string: "--evil", array: ["--evil"], object: { "--evil": "--evil" } }[type];
        if (!value || field === "cwd") continue;
        const seen = person();
        const result = await runtime.call(tool.name, { ...tool.examples[0], [field]: value }, seen);
        const where = `${tool.name} ${field}`;
        if (seen.graded) expect(seen.graded.action.split(/ -- | sh -c /)[0], where).not.toMatch(/ '?--evil/);
        else expect(result.fault, where).toBe("invalid");
      }
    }
  });

  test.each([
    ["kubectl_exec", { pod: "p", command: "ls '/a b'" }, "<exec><p><--><ls></a b>"],
    ["kubectl_exec", { pod: "p", command: "ls /tmp/* | wc -l" }, "<exec><p><--><sh><-c><ls /tmp/* | wc -l>"],
    ["docker_exec", { container: "c", command: 'echo "$HOME"' }, '<exec><c><sh><-c><echo "$HOME">'],
    ["kubectl_logs", { pod: "p", tail: 0, context: "prod" }, "<logs><p><--context=prod><--tail=0>"],
    ["docker_run", { image: "i", ports: "80:80" }, "<run><--detach><--publish=80:80><i>"],
    ["docker_images", { filter: "shop/*" }, "<images><--filter=reference=shop/*>"],
    ["git_push", { branch: "main" }, "<push><origin><main>"],
    ["terraform_plan", { var: { b: [1], a: "x y" } }, "<plan><-var=a=x y><-var=b=[1]>"],
    ["terraform_destroy", {}, "<plan><-destroy>"],
  ])("%s %j", async (tool, args, wanted) => {
    expect(words(await (await echoing()).runtime.call(tool, args, approve))).toBe(wanted);
  });

  test.each([
    ["git_push", { branch: "+main" }],
    ["git_push", { branch: ":main" }],
    ["git_branch", { delete: true }],
    ["kubectl_apply", {}],
    ["kubectl_apply", { manifest: "a: b", filename: "f" }],
    ["kubectl_delete", { resource: "pods" }],
  ])("%s refuses %j", async (tool, args) => {
    expect(await (await echoing()).runtime.call(tool, args, approve)).toMatchObject({ fault: "invalid" });
  });
});
