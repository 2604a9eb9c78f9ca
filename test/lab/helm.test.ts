import { beforeAll, expect, onTestFinished, test } from "vitest";
import { person } from "../devops/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { startKubernetes } from "./components/kubernetes.ts";

let cluster: Awaited<ReturnType<typeof startKubernetes>>;
beforeAll(async () => {
  cluster = await startKubernetes({ node: false });
  return cluster.stop;
});

const OBJECTS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  size: {{ .Values.size }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  colour: tur{{ .Values.size }}quoise
`;

async function helmWithChart(rules = []) {
  const box = sandbox({ config: { rules }, env: cluster.env });
  box.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
  box.write("chart/values.yaml", "size: small\n");
  box.write("chart/templates/objects.yaml", OBJECTS);
  const runtime = await box.runtime();
  return (command, options = {}) => runtime.call("helm", { command }, options);
}

const sizeOf = (name) => cluster.kubectl("get", "cm", name, "--ignore-not-found", "-o=jsonpath={.data.size}");

test("installs, upgrades, rolls back and uninstalls, each after a preview that changed nothing", async () => {
  const helm = await helmWithChart();
  let before = "";
  for (const [command, preview, after] of [
    ["install web chart", /\+ {2}size: small/, "small"],
    ["upgrade web chart --set size=large", /- {2}size: small\n\+ {2}size: large/, "large"],
    ["rollback web", /- {2}size: large\n\+ {2}size: small/, "small"],
    ["uninstall web", /Removes:\nNAME: web/, ""],
  ]) {
    const seen = person({ meanwhile: async () => expect(await sizeOf("web")).toBe(before) });
    expect((await helm(command, seen)).status).toBe("ok");
    expect(seen.preview).toMatch(preview);
    expect(seen.preview).not.toContain("quoise");
    before = await sizeOf("web");
    expect(before).toBe(after);
  }
});

test("without leave to read the running manifests, previews show what they can and say why", async () => {
  const helm = await helmWithChart([{ action: "ask", command: "helm get manifest *" }]);
  const seen = person();
  await helm("install plain chart", seen);
  await helm("upgrade plain chart --set size=large", seen);
  expect(seen.preview).toMatch(/would itself need approval[\s\S]*\+ {2}size: large/);
  await helm("rollback plain", seen);
  expect(seen.preview).toMatch(/back to revision 1:\nREVISION[\s\S]*would itself need approval/);
});

test("stays on the context that was shown", async () => {
  const helm = await helmWithChart();
  onTestFinished(() => cluster.kubectl("config", "use-context", "lab"));
  const seen = person({ meanwhile: () => cluster.kubectl("config", "use-context", "viewer") });
  expect((await helm("install held chart", seen)).status).toBe("ok");
  expect(seen.requests[0].target).toMatchObject({ context: "lab", namespace: "default" });
  expect((await helm("list --kube-context lab")).text).toContain("held");
  expect(await helm("list")).toMatchObject({ status: "failed", text: expect.stringContaining("forbidden") });
});

test("makes no dry run that the arguments would undo", async () => {
  const seen = person({ verdict: "declined" });
  await (await helmWithChart())("install undone chart --dry-run=none", seen);
  expect(seen.preview).toContain("No preview");
  expect(await sizeOf("undone")).toBe("");
});
