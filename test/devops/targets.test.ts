import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { echoing, kubeconfig, person } from "./support.ts";

async function targetOf(runtime, tool, args) {
  const seen = person();
  const result = await runtime.call(tool, typeof args === "string" ? { command: args } : args, seen);
  const { cwd: _cwd, user: _user, ...target } = seen.graded.target;
  return { target, text: result.text };
}

describe("Kubernetes", () => {
  test.each([
    ["get pods", { context: "dev", namespace: "sandbox" }],
    ["--context prod get pods", { context: "prod", namespace: "shop" }],
    ["get pods -nweb --context=dev --context=prod", { context: "prod", namespace: "web" }],
    ["get pods -A", { context: "dev", namespace: "(all)" }],
    ["exec -itn web p -- ls -n other --context prod", { context: "dev", namespace: "web" }],
    ["logs -f -n web p", { context: "dev", namespace: "web" }],
    ["get pods -l -nweb", { context: "dev", namespace: "sandbox" }],
    ["--profile-output config get pods", { context: "dev", namespace: "sandbox" }],
    ["cp web/p:/etc/hosts hosts -n other", { context: "dev", namespace: "web" }],
    ["cp ./a/b:c p:/tmp/c", { context: "dev", namespace: "sandbox" }],
    ["apply -k overlays", { context: "dev", namespace: "sandbox (unless the manifests name another)" }],
  ])("kubectl %s", async (command, wanted) => {
    expect((await targetOf((await echoing()).runtime, "kubectl", command)).target).toEqual(wanted);
  });

  test("shows the namespaces that manifests name", async () => {
    const { runtime, write } = await echoing();
    const manifest = "kind: Pod\nmetadata: {name: a, namespace: web}\n---\nkind: Pod\nmetadata: {name: b}\n---\n";
    write("pods.yaml", manifest);
    for (const args of [{ manifest }, { filename: "pods.yaml" }]) {
      expect((await targetOf(runtime, "kubectl_apply", args)).target.namespace).toBe("sandbox and web");
    }
  });

  test("merges KUBECONFIG as kubectl does, and sees a file change", async () => {
    const { runtime, write } = await echoing({ env: { KUBECONFIG: "missing:first:second" } });
    write("first", "\ufeffcontexts:\r\n- name: prod\r\n  context: {namespace: early}\r\n");
    write("second", kubeconfig("prod"));
    expect((await targetOf(runtime, "kubectl", "get pods")).target).toEqual({ context: "prod", namespace: "early" });
    write("second", kubeconfig("dev"));
    expect((await targetOf(runtime, "kubectl", "get pods")).target).toEqual({ context: "dev", namespace: "sandbox" });
  });

  test("two callers use two contexts at once, and the kubeconfig is left alone", async () => {
    const { runtime, home } = await echoing();
    const [dev, prod] = await Promise.all(
      ["dev", "prod"].map((context) =>
        runtime.as({ caller: context }).call("kubectl_get", { resource: "po", context }),
      ),
    );
    expect(dev.text).toContain('"current-context":"dev"');
    expect(prod.text).toContain('"current-context":"prod"');
    expect(readFileSync(join(home, ".kube/config"), "utf8")).toBe(kubeconfig("dev"));
  });

  test("an approval for one context does not serve another", async () => {
    const { runtime, setKubeconfig } = await echoing();
    const call = () => runtime.call("kubectl", { command: "rollout restart deploy/web" });
    const { approval_id } = await call();
    expect((await call()).approval_id).toBe(approval_id);
    runtime.approvals.answer(approval_id, { verdict: "approved", by: "test" });
    setKubeconfig("prod");
    expect((await call()).status).toBe("pending");
  });

  test("with --kubeconfig, a context that was redefined meanwhile is refused", async () => {
    const { runtime, write } = await echoing();
    write("own", kubeconfig("prod"));
    const command = "rollout restart deploy/web --kubeconfig own";
    const switched = await runtime.call(
      "kubectl",
      { command },
      person({ meanwhile: () => write("own", kubeconfig("dev")) }),
    );
    expect(switched.text).toContain("<--kubeconfig><own><--context=prod>");
    const meanwhile = () => write("own", kubeconfig("dev", { dev: "other" }));
    expect((await runtime.call("kubectl", { command }, person({ meanwhile }))).text).toContain("context dev changed");
  });

  test.each([
    ["kubectl", "rollout restart deploy/web"],
    ["helm", "uninstall web"],
  ])("%s is not run when the same names have come to mean another cluster", async (tool, command) => {
    const { runtime, setKubeconfig } = await echoing();
    const meanwhile = () => setKubeconfig("dev", undefined, "other.invalid");
    expect((await runtime.call(tool, { command }, person({ meanwhile }))).text).toContain("context dev changed");
  });

  test("a read still runs when the state folder cannot be written", async () => {
    const { runtime, write, stateDir } = await echoing();
    write(join(stateDir, "contexts"), "not a folder");
    expect((await runtime.call("kubectl", { command: "get pods" })).status).toBe("ok");
  });

  test("helm stays in its namespace when the default changes", async () => {
    const { runtime, setKubeconfig } = await echoing();
    const seen = person({ meanwhile: () => setKubeconfig("dev", { dev: "other" }) });
    expect((await runtime.call("helm", { command: "uninstall web" }, seen)).text).toContain("helm=dev/sandbox");
  });

  test("helm gets its context and namespace", async () => {
    const { target, text } = await targetOf((await echoing()).runtime, "helm", "list --kube-context prod");
    expect(target).toEqual({ context: "prod", namespace: "shop" });
    expect(text).toContain("helm=prod/shop");
  });
});

test.each([
  [{}, "s3 ls", "default", ""],
  [{ AWS_PROFILE: "ops" }, "s3 ls", "ops", "ops"],
  [{ AWS_PROFILE: "ops" }, "s3 ls --profile=audit", "audit", "ops"],
  [{ AWS_ACCESS_KEY_ID: "id" }, "s3 ls", "(credentials from the environment)", ""],
  [{}, "s3 ls --p audit", "audit", ""],
  [{ AWS_ACCESS_KEY_ID: "id" }, "--prof audit s3 ls", "audit", ""],
])("aws with %j: %s", async (env, command, profile, variable) => {
  const { target, text } = await targetOf((await echoing({ env })).runtime, "aws", command);
  expect(target).toEqual({ profile });
  expect(text).toContain(`profile=${variable} `);
});

test("Terraform is held to the selected workspace, except to choose another", async () => {
  const { runtime, write } = await echoing();
  write("infra/.terraform/environment", "staging\n");
  expect((await targetOf(runtime, "terraform", "plan")).text).toContain("workspace=default ");
  expect(await targetOf(runtime, "terraform", "-chdir=infra plan")).toMatchObject({
    target: { workspace: "staging" },
    text: expect.stringContaining("workspace=staging "),
  });
  expect((await targetOf(runtime, "terraform", "workspace select prod")).text).toContain("workspace= ");
});

test("a workspace file that is a pipe, or a link to something else, is neither waited on nor shown", async () => {
  const { cli, write, cwd } = await echoing();
  for (const folder of ["piped", "linked"]) mkdirSync(join(cwd, folder, ".terraform"), { recursive: true });
  execFileSync("mkfifo", [join(cwd, "piped/.terraform/environment")]);
  symlinkSync(write(".vault-token", "turquoise\n"), join(cwd, "linked/.terraform/environment"));
  for (const folder of ["piped", "linked"]) {
    const { stdout } = await cli(["call", "terraform", "command=plan", `cwd=${folder}`]);
    expect(stdout).toContain("is not a plain file");
    expect(stdout).not.toContain("turquoise");
  }
});
