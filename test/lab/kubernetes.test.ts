import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { person } from "../devops/support.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { startKubernetes } from "./components/kubernetes.ts";
import { stageCrashLoop } from "./incidents/crash-loop.ts";

let cluster: Awaited<ReturnType<typeof startKubernetes>>;
beforeAll(async () => {
  cluster = await startKubernetes({ contexts: ["lab", "other"] });
  await cluster.kubectl("create", "namespace", "second");
  await cluster.kubectl("run", "box", "--image", cluster.image, "--", "sh", "-c", "echo one; echo two; sleep 9999");
  await cluster.kubectl("wait", "--for=condition=Ready", "--timeout=90s", "pod/box");
  return cluster.stop;
});

async function tools() {
  const box = sandbox({ config: { toolsets: ["kubectl"] }, env: cluster.env });
  const runtime = await box.runtime();
  return { ...box, call: (...args) => runtime.call(...args) };
}

const configMap = (name, value, namespace = "") =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\n  labels: {suite: ${name.split("-")[0]}}\ndata:\n  size: ${value}\n`;
const namespacesOf = (name) =>
  cluster.kubectl(
    "get",
    "cm",
    "-A",
    `--field-selector=metadata.name=${name}`,
    "-o=jsonpath={.items[*].metadata.namespace}",
  );

test("an MCP client diagnoses a crash loop, fixes it with an approved apply, and watches the rollout", async () => {
  const incident = await stageCrashLoop(cluster);
  const questions = [];
  const elicit = ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: {} };
  };
  const { call } = await sandbox({ env: cluster.env }).mcp({ elicit });
  const kubectl = async (command, more = {}) => (await call("kubectl", { command, ...more })).text;

  expect(await kubectl("get pods -n shop")).toMatch(/checkout-\S+ +0\/1 +(CrashLoopBackOff|Error)/);
  expect(await kubectl("describe pods -n shop")).toContain("Back-off restarting failed container");
  await expect.poll(() => kubectl("logs deploy/checkout -n shop"), { timeout: 20_000 }).toContain(incident.cause);
  const [json] = (await kubectl("apply view-last-applied deploy/checkout -n shop -o json")).split("\n[exit_code");
  expect(questions).toEqual([]);

  const deployment = JSON.parse(json);
  deployment.spec.template.spec.containers[0].env = [{ name: "DATABASE_HOST", value: "db" }];
  expect(await kubectl("apply -f -", { stdin: JSON.stringify(deployment) })).toContain("checkout configured");
  expect(questions).toHaveLength(1);
  expect(questions[0]).toContain("context lab, namespace shop");
  expect(questions[0]).toMatch(/\+ +- name: DATABASE_HOST/);
  expect(await kubectl("rollout status deploy/checkout -n shop", { timeout: 45 })).toContain("successfully rolled out");
  expect(await incident.resolved()).toBe(true);
});

test("every per-operation tool succeeds", async () => {
  const { call, write } = await tools();
  write("map.yaml", configMap("ops", "small"));
  for (const [tool, args, wanted] of [
    ["kubectl_get", { resource: "pods", name: "box", output: "wide" }, "Running"],
    ["kubectl_describe", { resource: "pod", name: "box" }, cluster.image],
    ["kubectl_logs", { pod: "box", container: "box", tail: 1 }, /^two\n\[exit/],
    ["kubectl_exec", { pod: "box", command: "echo a b | wc -w" }, /^2\n/],
    ["kubectl", { command: "exec box -- sh -c 'echo a b'" }, /^a b\n/],
    ["kubectl_apply", { filename: "map.yaml", namespace: "second" }, "ops created"],
    ["kubectl_delete", { resource: "configmap", name: "ops", namespace: "second" }, "deleted"],
  ]) {
    expect(await call(tool, args, approve)).toMatchObject({ status: "ok", text: expect.stringMatching(wanted) });
  }
});

test("every per-operation tool reports failure with its stderr and exit code", async () => {
  const { call } = await tools();
  for (const [tool, args, wanted, exit_code = 1] of [
    ["kubectl_get", { resource: "pods", context: "viewer" }, "Forbidden"],
    ["kubectl_get", { resource: "pods", context: "absent" }, "absent"],
    ["kubectl_describe", { resource: "pod", name: "absent" }, "NotFound"],
    ["kubectl_logs", { pod: "absent" }, "NotFound"],
    ["kubectl_exec", { pod: "box", command: "echo bad >&2; exit 3" }, "bad", 3],
    ["kubectl_apply", { manifest: "kind: [" }, "error"],
    ["kubectl_delete", { resource: "pod", name: "absent" }, "NotFound"],
    ["kubectl", { command: "edit pod box" }, "editor"],
  ]) {
    expect(await call(tool, args, approve)).toMatchObject({
      status: "failed",
      exit_code,
      text: expect.stringContaining(wanted),
    });
  }
});

test("a watch ends with its window and keeps what came", async () => {
  const result = await (await tools()).call("kubectl", { command: "get pod box -w", timeout: 3 });
  expect(result.status).toBe("ok");
  expect(result.text).toMatch(/box +1\/1[\s\S]*follows a stream/);
});

test("2 MB of output is fitted, and all of it can be searched", async () => {
  const { call } = await tools();
  const lines = (name) =>
    Array.from({ length: 18_000 }, (_, index) => `${name} row ${index} of a rather large table`).join("\n");
  for (const name of ["big-a", "big-b", "big-c"]) {
    const object = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, labels: { suite: "big" } },
      data: { rows: lines(name) },
    };
    expect((await call("kubectl", { command: "create -f -", stdin: JSON.stringify(object) }, approve)).status).toBe(
      "ok",
    );
  }
  const { status, text, output_id } = await call("kubectl", { command: "get cm -A -l suite=big -o yaml" });
  expect(status).toBe("ok");
  expect(text.length).toBeLessThanOrEqual(10_000);
  expect((await call("read_output", { id: output_id, grep: "big-b row 9000 " })).text).toContain("row 9000 of");
});

describe("the target", () => {
  test.each([
    ["context", ["use-context", "viewer"], ["use-context", "lab"]],
    ["namespace", ["set-context", "lab", "--namespace=second"], ["set-context", "lab", "--namespace=default"]],
  ])("holds when the default %s changes during approval", async (name, change, undo) => {
    onTestFinished(() => cluster.kubectl("config", ...undo));
    const seen = person({ meanwhile: () => cluster.kubectl("config", ...change) });
    const manifest = `${configMap(`${name}-here`, "x")}---\n${configMap(`${name}-there`, "x", "second")}`;
    expect((await (await tools()).call("kubectl_apply", { manifest }, seen)).status).toBe("ok");
    expect(seen.requests[0].target).toMatchObject({ context: "lab", namespace: "default and second" });
    await cluster.kubectl("config", ...undo);
    expect([await namespacesOf(`${name}-here`), await namespacesOf(`${name}-there`)]).toEqual(["default", "second"]);
  });

  test("kubectl config reads and changes the user's own file", async () => {
    onTestFinished(() => cluster.kubectl("config", "use-context", "lab"));
    await (await tools()).call("kubectl", { command: "config use-context other" }, approve);
    expect(await cluster.kubectl("config", "current-context")).toBe("other\n");
  });

  test("--kubeconfig is honoured", async () => {
    const runtime = await sandbox().runtime();
    const result = await runtime.call(
      "kubectl",
      { command: `--kubeconfig ${cluster.kubeconfig} get pod box` },
      approve,
    );
    expect(result.text).toContain("Running");
  });
});

describe("a preview", () => {
  test("shows an apply's diff with a Secret's values masked, and changes nothing", async () => {
    const secret = (value) => `apiVersion: v1\nkind: Secret\nmetadata: {name: shown}\nstringData: {colour: ${value}}\n`;
    await cluster.apply(`${configMap("shown", "small")}---\n${secret("turquoise")}`);
    const seen = person({ verdict: "declined" });
    await (await tools()).call(
      "kubectl_apply",
      { manifest: `${configMap("shown", "large")}---\n${secret("magenta")}` },
      seen,
    );
    expect(seen.preview).toMatch(/== v1.ConfigMap.default.shown\n[\s\S]*- {2}size: small\n\+ {2}size: large/);
    expect(seen.preview).toContain("== v1.Secret.default.shown");
    expect(seen.preview).not.toMatch(new RegExp(`turquoise|magenta|${btoa("turquoise")}|${btoa("magent")}`));
    expect(await cluster.kubectl("get", "cm", "shown", "-o=jsonpath={.data.size}")).toBe("small");
  });

  test("lists what a delete matches", async () => {
    await cluster.apply(`${configMap("gone-a", "x")}---\n${configMap("gone-b", "x")}`);
    const seen = person({ verdict: "declined" });
    await (await tools()).call("kubectl", { command: "delete cm -l suite=gone --grace-period 5 --wait=false" }, seen);
    expect(seen.preview).toMatch(/^Matches 2 objects:\nconfigmap\/gone-a .*\nconfigmap\/gone-b /);
    expect(await namespacesOf("gone-a")).toBe("default");
  });

  test("holds the apply to the manifests that were shown", async () => {
    const { call, write } = await tools();
    write("app/a.yaml", configMap("held-a", "x"));
    const seen = person({ meanwhile: () => write("app/b.yaml", configMap("held-b", "x")) });
    expect((await call("kubectl", { command: "apply -f app" }, seen)).text).toContain("changed after the preview");
    expect(await namespacesOf("held-a")).toBe("");
  });

  test("holds a create to the namespace that its manifest named", async () => {
    const { call, write } = await tools();
    write("map.yaml", configMap("moved", "x"));
    const seen = person({ meanwhile: () => write("map.yaml", configMap("moved", "x", "second")) });
    expect((await call("kubectl", { command: "create -f map.yaml" }, seen)).text).toContain(
      "changed after the preview",
    );
    expect(await namespacesOf("moved")).toBe("");
    expect((await call("kubectl", { command: "create -f map.yaml" }, approve)).status).toBe("ok");
  });

  test("says why there is none", async () => {
    const seen = person({ verdict: "declined" });
    await (await tools()).call("kubectl_apply", { manifest: configMap("x", "x"), context: "viewer" }, seen);
    expect(seen.preview).toMatch(/^No preview: kubectl diff .* failed:\n.*forbidden/is);
  });
});
