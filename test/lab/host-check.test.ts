import { join } from "node:path";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { findingsOf } from "../../src/tools/host-check/findings.ts";
import { parseReadings } from "../../src/tools/host-check/parse/readings.ts";
import { SCRIPT } from "../../src/tools/host-check/script.ts";
import { marker, sandbox } from "../support/sandbox.ts";
import { type Docker, startDocker } from "./components/docker.ts";
import { type Host, startHost } from "./components/host.ts";
import { freePort, run, scratch, waitFor } from "./components/process.ts";
import { writeSshConfig } from "./components/ssh-config.ts";
import { startSshd } from "./components/sshd.ts";
import { stageCpuHog } from "./incidents/cpu-hog.ts";
import { stageFullDisk } from "./incidents/full-disk.ts";
import { stagePortInUse } from "./incidents/port-in-use.ts";

let docker: Docker;
let host: Host;
beforeAll(async () => {
  docker = await startDocker();
  const users = { fish: { shell: "/usr/bin/fish" }, zsh: { shell: "/usr/bin/zsh" } };
  host = await startHost({ docker, users, tmpfs: { "/tmp": "1m", "/srv/my files": "1m,nr_inodes=20" } });
  return docker.stop;
});

async function check(name, ssh = {}) {
  const runtime = await sandbox({ config: { ssh: { config_file: host.sshConfig, ...ssh } } }).runtime();
  const result = await runtime.call("host_check", { host: name });
  expect(result.status, result.text).toBe("ok");
  return { text: result.text, report: result.data.hosts[0] };
}

async function stage(incident) {
  onTestFinished((await incident(host)).clear);
}

describe("on a systemd host", () => {
  test("a healthy one has every section, and no fault of its own", async () => {
    const { text, report } = await check("web1");
    expect(report).toMatchObject({ hostname: "web1", failed_units: [], hung_mounts: [], not_checked: [] });
    expect(text).toMatch(/TCP ports +22 sshd\[\d+\]/);
    expect(text).toContain("No errors in the journal's last hour.");
  });

  test("a full disk comes first, and the check works with /tmp full too", async () => {
    await stage(stageFullDisk);
    await host.exec("! cat /dev/zero >/tmp/fill");
    onTestFinished(() => host.exec("rm /tmp/fill"));
    const { text } = await check("web1");
    expect(text.split("\n")[2]).toMatch(/^CRITICAL +\/(tmp|var\/log\/nginx) is 100% full/);
    expect(text).toContain("/var/log/nginx is 100% full: 0 B of 8 MiB free.");
    expect(text).toContain("No space left on device");
  });

  test("finds exhausted inodes under a path with a space", async () => {
    await host.exec("cd '/srv/my files' && ! touch {1..30}");
    onTestFinished(() => host.exec("rm '/srv/my files'/*"));
    expect((await check("web1")).text).toContain("/srv/my files has used 100% of its inodes.");
  });

  test("a failed unit comes with its cause, and the port with its holder", async () => {
    await stage(stagePortInUse);
    const { text } = await check("web1");
    expect(text).toMatch(
      /nginx\.service has failed\. It logged: .*0\.0\.0\.0:80 failed \(98: Address already in use\)/,
    );
    expect(text).toMatch(/TCP ports .* 80 httpd\[\d+\]/);
  });

  test("a port that many workers share is listed with their master", async () => {
    await host.exec("nginx -g 'worker_processes 40;'");
    onTestFinished(() => host.exec("nginx -s stop; while [ -e /run/nginx.pid ]; do sleep 0.1; done"));
    const master = await waitFor("the workers", () => host.exec('[ "$(pgrep -cx nginx)" = 41 ] && cat /run/nginx.pid'));
    expect((await check("web1")).report.listening).toContainEqual({
      address: "*",
      port: 80,
      process: "nginx",
      pid: Number(master),
    });
  });

  test("a hog is the first process, with its unit", async () => {
    await stage(stageCpuHog);
    const { report } = await check("web1");
    expect(report.processes.top[0]).toMatchObject({
      name: "report-worker",
      unit: "report-worker.service",
      user: "root",
    });
  });

  test("masks a credential in the journal", async () => {
    await host.exec("echo 'cannot reach postgres://app:hunter2hunter2@db/shop' | systemd-cat -t api -p err");
    const { text, report } = await waitFor("the line", async () => {
      const checked = await check("web1");
      return checked.text.includes("cannot reach postgres") && checked;
    });
    expect(text + JSON.stringify(report)).not.toContain("hunter2");
  });

  test.each([
    ["fish", false],
    ["fish", true],
    ["zsh", true],
  ])("a plain user with %s (plain ssh: %s) is told what is out of reach", async (user, plain) => {
    const { text, report } = await check(user, { hosts: { [user]: { plain } } });
    expect(report.disks.map(({ mount }) => mount)).toContain("/srv/my files");
    expect(report.processes.top.length).toBeGreaterThan(0);
    expect(text).toMatch(/Not checked: .*errors \(no system log that this user can read\)/);
  });

  test("changes no file and leaves no process", async () => {
    const state = () => host.exec("find /etc /home /root /srv /tmp /var -printf '%p %T@ %s\\n'");
    const before = await state();
    await host.exec('bash -c "$(cat)"', SCRIPT);
    expect(await state()).toBe(before);
    expect(await host.exec("pgrep -lx 'sleep|awk|df|journalctl|timeout' || true")).toBe("");
  });
});

test("reads a read-only BusyBox container, and its memory limit", async () => {
  const start = 'httpd -p 127.0.0.1:8080 && exec sh -c "$0"';
  const flags = ["--rm", "--read-only", "--memory", "64m", "--tmpfs", "/data:size=1m"];
  const readings = parseReadings(await docker.docker("run", ...flags, docker.image, "sh", "-c", start, SCRIPT), String);
  expect(readings.memory).toMatchObject({ total_bytes: 64 * 2 ** 20, limited: true });
  expect(readings.disks).toContainEqual(
    expect.objectContaining({ mount: "/data", size_bytes: 2 ** 20, inodes_used_percent: 0 }),
  );
  expect(readings.listening).toEqual([{ address: "127.0.0.1", port: 8080 }]);
  expect(readings.processes.top.map(({ name }) => name)).toEqual(["httpd"]);
  expect(readings.not_checked.map(({ section }) => section)).toEqual(["units", "errors"]);
  expect(findingsOf(readings).filter(({ severity }) => severity === "critical")).toEqual([]);
});

test("names a hung mount and a disk turned read-only, and reports the rest", async () => {
  const box = sandbox();
  const folder = scratch("mounts");
  // A FUSE mount whose server never answers, and a file system made read-only under a writable mount of it.
  const script = `mkdir hung first second && exec 5<>/dev/fuse
    mount -i -t fuse -o fd=5,rootmode=40000,user_id=0,group_id=0 lab "$PWD/hung"
    mount -t tmpfs lab first && mount --bind first second && mount -o remount,ro first
    "$0" "$1" check 5>&-`;
  const text = await run(["unshare", "--mount", "sh", "-ec", script, process.execPath, inject("cli")], {
    cwd: folder,
    env: box.env,
  });
  expect(text).toContain(`CRITICAL  The mount ${join(folder, "hung")} did not answer in 5 s.`);
  expect(text).toContain(`CRITICAL  ${join(folder, "second")} has turned read-only.`);
  expect(text).toMatch(/^\/ +\d+%/m);
  expect(text).toMatch(/^Memory /m);
});

test("a group is one table, with hosts that could not be checked first", async () => {
  await stage(stageFullDisk);
  const forced = await startSshd({ config: ["ForceCommand echo This account only takes backups"] });
  onTestFinished(forced.stop);
  const config_file = writeSshConfig({ web1: host, down: { port: await freePort() }, backup: forced });
  const box = sandbox({ config: { ssh: { config_file, groups: { all: ["web1", "down", "backup"] } } } });

  const { code, stdout } = await box.cli(["check", "--host", "all"]);
  expect(code).toBe(0);
  const lines = stdout.split("\n");
  expect(lines[0]).toBe("3 hosts: 2 unchecked, 1 critical");
  expect(lines[3]).toMatch(/^down +unchecked .*refused/i);
  expect(lines[4]).toMatch(/^backup +unchecked .*only takes backups/);
  expect(lines[5]).toMatch(/^web1 +critical +100% .*\/var\/log\/nginx is 100% full/);
  const whole = await box.cli(["call", "read_output", `id=${marker(stdout, "output_id")}`]);
  expect(whole.stdout).toContain("TCP ports");

  expect((await box.cli(["check", "--host", "down"])).code).toBe(4);
});
