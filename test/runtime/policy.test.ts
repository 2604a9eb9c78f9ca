import { renameSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { defineTool, z } from "../../src/index.ts";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { approve, sandbox } from "../support/sandbox.ts";

// These tests only assess: no command in them is run, unless it is harmless.
async function decisions(config, commands, setup = {}) {
  const runtime = await sandbox({ config, ...setup }).runtime();
  const decided = await Promise.all(
    Object.keys(commands).map(async (command) => [command, (await runtime.assess(command)).decision]),
  );
  expect(Object.fromEntries(decided)).toEqual(commands);
}
const hosts = { web1: { hostname: "127.0.0.1" }, db1: { hostname: "127.0.0.2", mode: "readonly" } };

describe("modes", () => {
  const levels = ["df -h", "mkdir /tmp/new", "chmod 644 /etc/cfg", "systemctl restart nginx", "mkfs.ext4 /dev/sda1"];
  test.each([
    ["readonly", ["allow", "deny", "deny", "deny", "deny"]],
    ["strict", ["allow", "allow", "ask", "ask", "deny"]],
    ["balanced", ["allow", "allow", "allow", "ask", "deny"]],
  ])("%s", (mode, expected) =>
    decisions({ mode }, Object.fromEntries(levels.map((command, index) => [command, expected[index]]))),
  );

  test("harmless pipelines and scary words as data just run", () =>
    decisions({}, { "ps aux | grep nginx | head": "allow", "grep reboot /var/log/syslog": "allow" }));

  test("a nested ssh takes its destination's mode, and an unknown destination asks", () =>
    decisions(
      { ssh: { hosts } },
      {
        "ssh web1 uptime": "allow",
        "ssh web1 mkdir /tmp/new": "allow",
        "ssh db1 mkdir /tmp/new": "deny",
        "ssh ops@127.0.0.2 mkdir /tmp/new": "deny",
        "ssh elsewhere uptime": "ask",
      },
    ));

  test("a nested ssh answers to every host on its way, and to every host at an address", () =>
    decisions(
      { ssh: { hosts: { twin: { hostname: "127.0.0.2" }, ...hosts } } },
      {
        "ssh ops@db1 ssh web1 mkdir /tmp/new": "deny",
        "ssh twin ssh web1 mkdir /tmp/new": "allow",
        "ssh 127.0.0.2 mkdir /tmp/new": "deny",
      },
    ));

  test("a misspelt mode or level in plain JavaScript lets nothing through", async () => {
    const sloppy = defineTool({
      name: "sloppy",
      description: "Declares whatever it is given.",
      input: z.object({ risk: z.string().optional() }),
      plan: ({ risk }) => ({ effects: [{ kind: "declared", summary: "change it", risk, reason: "changes it" }] }),
      run: () => "ran",
    });
    const runtime = await sandbox().runtime({ customTools: [sloppy] });
    expect(() => runtime.as({ caller: "viewer", mode: "read-only" })).toThrow('Did you mean "readonly"?');
    for (const args of [{ risk: "HIGH" }, {}]) {
      expect((await runtime.call("sloppy", args)).text).toMatch(/must give its risk[\s\S]*Nothing was run/);
    }
  });

  test("a host's mode replaces the configured one, and --mode caps it", async () => {
    const config = { mode: "readonly", ssh: { hosts: { dev: { hostname: "127.0.0.1", port: 9, mode: "balanced" } } } };
    const args = { host: "dev", command: "systemctl restart nginx" };
    expect((await (await sandbox({ config }).runtime()).call("ssh_execute", args)).status).toBe("pending");
    expect((await (await sandbox({ config }).runtime({ mode: "readonly" })).call("ssh_execute", args)).status).toBe(
      "denied",
    );
  });

  test("readonly holds against an approver, and lists only read-only tools", async () => {
    const runtime = await sandbox({ config: { mode: "readonly" } }).runtime();
    expect((await runtime.call("shell", { command: "touch x" }, approve)).status).toBe("denied");
    expect(runtime.tools().filter(({ readOnly }) => !readOnly)).toEqual([]);
    expect(runtime.tools().map(({ name }) => name)).not.toContain("write_file");
  });

  test("a caller's scope narrows its mode and its tools", async () => {
    const viewer = (await sandbox().runtime()).as({ caller: "viewer", mode: "readonly", tools: ["sh*"] });
    expect((await viewer.call("shell", { command: "touch x" })).status).toBe("denied");
    expect((await viewer.call("read_file", { path: "x" })).text).toContain("is off");
  });
});

describe("allow rules", () => {
  test("cover the command and nothing that is joined to it", () =>
    decisions(
      { rules: [{ action: "allow", command: "systemctl reload nginx" }] },
      {
        "systemctl reload nginx": "allow",
        "sudo /usr/bin/systemctl 'reload' nginx && systemctl status nginx": "allow",
        "systemctl reload nginx postgresql": "ask",
        "systemctl reload nginx; reboot": "ask",
        "systemctl reload nginx $(reboot)": "ask",
        "systemctl reload nginx > /etc/hosts": "ask",
        "LD_PRELOAD=/tmp/x.so systemctl reload nginx": "ask",
        "./systemctl reload nginx": "ask",
        "docker exec db systemctl reload nginx": "ask",
        "echo postgresql | xargs systemctl reload nginx": "ask",
      },
    ));

  test("match * within a word, and further words at the end", () =>
    decisions(
      { rules: ["rm /srv/cache/*", "kubectl rollout restart *"].map((command) => ({ action: "allow", command })) },
      {
        "rm /srv/cache/a.tmp": "allow",
        "rm /srv/cache/.?/app/data.db": "ask",
        "rm /srv/cache/../app/data.db": "ask",
        "rm /srv/cache/a /srv/app/b": "ask",
        "kubectl rollout restart deploy/web -n shop": "allow",
        "kubectl rollout restart $(cat name)": "ask",
      },
    ));

  test("never lift critical or readonly", async () => {
    const rules = [{ action: "allow", tools: ["*"] }];
    await decisions({ rules }, { reboot: "allow", "rm -rf /var/log/*": "deny" });
    await decisions({ rules, mode: "readonly" }, { "mkdir /tmp/new": "deny" });
  });

  test("hold only on their hosts", () =>
    decisions(
      {
        ssh: { hosts, groups: { front: ["web1"] } },
        rules: [{ action: "allow", command: "systemctl reload nginx", hosts: "front" }],
      },
      { "ssh web1 systemctl reload nginx": "allow", "systemctl reload nginx": "ask" },
    ));

  test("for hosts cover no stranger, and no other end of a copy or a chain of logins", () =>
    decisions(
      { ssh: { hosts: { ...hosts, jump: {} } }, rules: [{ action: "allow", hosts: "web*" }] },
      {
        "ssh web1 systemctl restart nginx": "allow",
        "ssh web.example.net uptime": "ask",
        "scp web1:/tmp/a /etc/hosts": "ask",
        "rsync -a --delete web1:/tmp/a/ /srv/app/": "ask",
        "ssh jump ssh web1 systemctl restart nginx": "ask",
      },
    ));

  test("for an origin settle contact, not what is sent", async () => {
    await decisions({}, { "curl https://status.example.com/": "ask", "curl http://localhost:8080/": "allow" });
    await decisions(
      { rules: [{ action: "allow", origins: ["https://*.example.com"] }] },
      {
        "curl https://status.example.com/": "allow",
        "curl -X DELETE https://api.example.com/x": "ask",
        "curl https://example.org/": "ask",
      },
    );
  });
});

describe("ask and deny rules", () => {
  test("see through wrappers, flags and their order", () =>
    decisions(
      {
        rules: ["kubectl delete", "git push --force", "cat /srv/customers/*"].map((command) => ({
          action: "deny",
          command,
        })),
      },
      {
        "kubectl -n shop delete pod a": "deny",
        "sudo sh -c 'kubectl delete pod a'": "deny",
        "git push origin main --force": "deny",
        "cat /srv/customers/a.csv": "deny",
        "cat /srv//x/../customers/a.csv": "deny",
        "kubectl get pods": "allow",
        "echo kubectl delete": "allow",
        "cat /etc/hosts": "allow",
      },
    ));

  test("deny beats ask beats allow, in any order", () =>
    decisions(
      {
        rules: [
          { action: "allow", tools: "shell" },
          { action: "ask", command: "df" },
          { action: "deny", command: "df -i" },
        ],
      },
      { uptime: "allow", "df -h": "ask", "df -hi": "deny" },
    ));

  test("match the context that a command names, or would use", async () => {
    const box = sandbox({ config: { rules: [{ action: "ask", contexts: ["prod*"] }] } });
    const kubeconfig = `${box.home}/.kube/config`;
    box.write(kubeconfig, "current-context: prod-eu\n");
    const runtime = await box.runtime();
    const decision = async (command) => (await runtime.assess(command)).decision;
    expect(await decision("kubectl logs payments-0")).toBe("ask");
    expect(await decision("kubectl --context staging logs payments-0")).toBe("allow");
    expect(await decision("kubectl --kubeconfig /srv/other logs payments-0")).toBe("ask");
    expect(await decision("df -h")).toBe("allow");
    box.write(kubeconfig, "current-context: staging-2\n");
    expect(await decision("kubectl logs payments-0")).toBe("allow");
  });

  test("hold however their names are spelt", async () => {
    const ssh = { hosts, groups: { front: ["WEB1"] } };
    const rules = [
      { action: "deny", origins: ["https://example.com/", "https://example.org:443"] },
      { action: "deny", hosts: "front" },
      { action: "deny", tools: "Shell", command: "df" },
    ];
    const denied = ["curl https://example.com/a", "curl https://example.org/a", "ssh web1 uptime", "df"];
    await decisions({ ssh, rules }, Object.fromEntries(denied.map((command) => [command, "deny"])));
  });

  test("apply from min_risk up", () =>
    decisions({ rules: [{ action: "ask", min_risk: "LOW" }] }, { "df -h": "allow", "mkdir /tmp/new": "ask" }));

  test("give their reason to the model and the audit", async () => {
    const box = sandbox({ config: { rules: [{ action: "deny", command: "uptime", reason: "change freeze" }] } });
    const result = await (await box.runtime()).call("shell", { command: "uptime" }, approve);
    expect(result.text).toContain("rule 1 denies it: change freeze");
    expect(readAudit(box.stateDir)[0].reason).toContain("change freeze");
  });
});

describe("what the runtime looks up", () => {
  test("replacing a file that exists asks, and making a new one does not", async () => {
    const runtime = await sandbox().runtime();
    expect((await runtime.call("shell", { command: "echo a > notes.txt" })).status).toBe("ok");
    expect((await runtime.call("shell", { command: "echo b > notes.txt" })).status).toBe("pending");
  });

  test("no tool can change opsbelt's own files, even through a link", async () => {
    const box = sandbox();
    const runtime = await box.runtime();
    symlinkSync(box.configFile, `${box.cwd}/innocent`);
    const calls = [
      ["shell", { command: `echo '# x' >> ${box.configFile}` }],
      ["shell", { command: "echo '# x' >> innocent" }],
      ["shell", { command: `touch ${box.stateDir}/approvals/x` }],
      ["write_file", { path: "innocent", content: "mode: balanced" }],
    ];
    for (const [tool, args] of calls)
      expect(await runtime.call(tool, args)).toMatchObject({ status: "denied", risk: "critical" });
  });

  test("a linked configuration is protected by its real name too", async () => {
    const box = sandbox();
    renameSync(box.configFile, `${box.cwd}/dotfile.yaml`);
    symlinkSync(`${box.cwd}/dotfile.yaml`, box.configFile);
    const result = await (await box.runtime()).call("shell", { command: "echo '# x' >> dotfile.yaml" });
    expect(result).toMatchObject({ status: "denied", risk: "critical" });
  });

  test("a change that waited its turn is graded as things are then", async () => {
    const box = sandbox();
    const onGraded = async () => void box.write("notes.txt", "made by an earlier call");
    const result = await (await box.runtime()).call("shell", { command: "echo a > notes.txt" }, { onGraded });
    expect(result.status).toBe("pending");
  });

  test("no argument from a model lowers a level", async () => {
    const result = await (await sandbox().runtime()).call("shell", {
      command: "./job.sh",
      read_only: true,
      approved: true,
    });
    expect(result).toMatchObject({ status: "error", fault: "invalid" });
  });
});
