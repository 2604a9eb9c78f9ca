import { expect, test } from "vitest";
import { withHosts } from "../ssh/stand-in.ts";
import { echoing, PROGRAMS, person, standIn } from "./support.ts";

async function verdictOf(runtime, tool, args) {
  const seen = person({ verdict: "declined" });
  const { risk, status } = await runtime.call(tool, args, seen);
  return `${risk} ${seen.requests.length > 0 ? "asks" : status === "denied" ? "refused" : "runs"}`;
}

/** The verdict of `ssh_execute`, on a host that is a folder of the test's own. */
async function verdictOverSsh(command, files = {}) {
  const { runtime, box, path } = await withHosts(["web1"]);
  for (const name of PROGRAMS) standIn(box, name);
  for (const [name, content] of Object.entries(files)) box.write(path("web1", name), content);
  return verdictOf(runtime, "ssh_execute", { command });
}

// The programs only print their arguments here.
test.each([
  ["safe runs", "kubectl get pods -n shop", "kubectl_get", { resource: "pods", namespace: "shop" }],
  ["high asks", "kubectl get secret s -o yaml", "kubectl_get", { resource: "secret", name: "s", output: "yaml" }],
  ["high asks", "kubectl delete pod web", "kubectl_delete", { resource: "pod", name: "web" }],
  ["high asks", "kubectl apply -f web.yaml", "kubectl_apply", { filename: "web.yaml" }],
  ["safe runs", "kubectl exec web -- df -h", "kubectl_exec", { pod: "web", command: "df -h" }],
  ["safe runs", "kubectl logs web --tail 5", "kubectl_logs", { pod: "web", tail: 5 }],
  ["safe runs", "docker ps -a", "docker_ps", { all: true }],
  ["high asks", "docker run -d nginx", "docker_run", { image: "nginx" }],
  ["high asks", "docker exec web kill 1", "docker_exec", { container: "web", command: "kill 1" }],
  ["safe runs", "git diff --staged -- a", "git_diff", { staged: true, path: "a" }],
  ["low runs", "git commit -m Fix", "git_commit", { message: "Fix" }],
  ["safe runs", "terraform plan", "terraform_apply", {}],
  ["high asks", "terraform apply -auto-approve", "terraform_apply", { auto_approve: true }],
])("%s by every route: %s", async (wanted, command, tool, args) => {
  const { runtime } = await echoing();
  expect({
    operation: await verdictOf(runtime, tool, args),
    cli: await verdictOf(runtime, command.split(" ")[0], { command }),
    shell: await verdictOf(runtime, "shell", { command }),
    ssh: await verdictOverSsh(command),
  }).toEqual({ operation: wanted, cli: wanted, shell: wanted, ssh: wanted });
});

test("the file tools, the shell and SSH agree", async () => {
  const { runtime, write, configFile } = await echoing();
  const files = { "old.txt": "x", ".env": "A=b" };
  for (const [name, content] of Object.entries(files)) write(name, content);
  for (const [wanted, command, tool, args] of [
    ["safe runs", "cat old.txt", "read_file", { path: "old.txt" }],
    ["high asks", "cat .env", "read_file", { path: ".env" }],
    ["low runs", "echo y > new1.txt", "write_file", { path: "new2.txt", content: "y" }],
    ["high asks", "echo y > old.txt", "write_file", { path: "old.txt", content: "y" }],
    ["high asks", "echo y > ~/.bashrc", "write_file", { path: "~/.bashrc", content: "y" }],
    ["critical refused", `echo y > ${configFile}`, "write_file", { path: configFile, content: "y" }],
  ]) {
    const verdicts = [await verdictOf(runtime, tool, args), await verdictOf(runtime, "shell", { command })];
    // The configuration is a file of this machine alone.
    if (args.path !== configFile) verdicts.push(await verdictOverSsh(command, files));
    expect(new Set(verdicts), command).toEqual(new Set([wanted]));
  }
});

test("a rule on a command or a context holds by every route", async () => {
  const rules = [
    { action: "allow", command: "kubectl delete pod web" },
    { action: "deny", contexts: ["prod"], min_risk: "low" },
  ];
  const { runtime, setKubeconfig } = await echoing({ config: { rules } });
  const verdicts = async () => [
    await verdictOf(runtime, "kubectl_delete", { resource: "pod", name: "web" }),
    await verdictOf(runtime, "kubectl", { command: "delete pod web" }),
    await verdictOf(runtime, "shell", { command: "kubectl delete pod web" }),
  ];
  expect(await verdicts()).toEqual(Array(3).fill("high runs"));
  setKubeconfig("prod");
  expect(await verdicts()).toEqual(Array(3).fill("high refused"));
});

test("a preview runs nothing that would itself need approval", async () => {
  const { runtime } = await echoing({ config: { rules: [{ action: "ask", contexts: ["dev"] }] } });
  const seen = person({ verdict: "declined" });
  await runtime.call("kubectl_delete", { resource: "pod", name: "web" }, seen);
  expect(seen.preview).toMatch(/^No preview: kubectl get .* would itself need approval/);
});
