import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { hostname } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

test("opsbelt check reports on this machine, whatever the toolsets say", async () => {
  const box = sandbox({ config: { toolsets: ["file"], mode: "readonly" } });
  const { code, stdout } = await box.cli(["check"]);
  expect(code).toBe(0);
  expect(stdout.split("\n")[0]).toContain(hostname());
  for (const heading of ["Load", "Memory", "TCP ports", "Process"])
    expect(stdout).toMatch(new RegExp(`^${heading} `, "m"));
  expect(readdirSync(box.cwd)).toEqual([]);
});

test("the data holds a port that was just opened, and the real size of memory", async () => {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const result = await (await sandbox().runtime()).call("host_check", { host: "localhost" });
  expect(result).toMatchObject({ status: "ok", risk: "safe" });
  const [report] = result.data.hosts;
  expect(report.listening).toContainEqual(
    expect.objectContaining({ address: "127.0.0.1", port: server.address().port }),
  );
  expect(report.memory.available_bytes).toBeLessThanOrEqual(report.memory.total_bytes);
  expect(report.cores).toBeGreaterThan(0);
  expect(report.processes.top.length).toBeGreaterThan(0);
});

// A stand-in for macOS: programs that print what its own do, and refuse GNU options.
const MAC_PROGRAMS = {
  uname: `[ "$1" = -s ] && echo Darwin || echo "Darwin studio.local 24.1.0"`,
  date: "echo 1700090000",
  sysctl: `case $2 in hw.ncpu) echo 8;; hw.memsize) echo 17179869184;; vm.loadavg) echo "{ 1.52 1.80 2.01 }";;
    kern.boottime) echo "{ sec = 1700000000, usec = 12 } Tue Nov 14 22:13:20 2023";; *) exit 1;; esac`,
  vm_stat: `echo "Mach Virtual Memory Statistics: (page size of 16384 bytes)"
    echo "Pages free:          65536."; echo "Pages active:    400000."; echo "Pages inactive:  131072."`,
  df: `if [ "$1" = -Pk ]; then
      echo "Filesystem   1024-blocks      Used Available Capacity  Mounted on"
      echo "/dev/disk3s5   482797652 450000000  20971520    96%    /System/Volumes/Data"
      echo "devfs                200       200         0   100%    /dev"
      echo "/dev/disk5s1     1048576    524288    524288    50%    /Volumes/My Backup"
    else
      echo "Filesystem    512-blocks      Used Available Capacity iused     ifree %iused  Mounted on"
      echo "/dev/disk3s5   965595304 900000000  41943040    96% 2100000 209715200    1%   /System/Volumes/Data"
    fi`,
  ps: `echo "  501 ops   12.5 204800 /Applications/Some App.app/Contents/MacOS/Some App"; echo "    1 root   0.0  12288 /sbin/launchd"`,
  netstat: `[ "$*" = "-an -p tcp" ] || exit 1
    echo "tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN"
    echo "tcp46      0      0  *.8080                 *.*                    LISTEN"`,
};

test("reads a machine with BSD tools", async () => {
  const box = sandbox();
  for (const [name, body] of Object.entries(MAC_PROGRAMS))
    box.write(`bin/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  box.env.PATH = `${box.cwd}/bin:${box.env.PATH}`;
  expect(execFileSync("uname", ["-s"], { env: box.env, encoding: "utf8" })).toBe("Darwin\n");

  const { text, data } = await (await box.runtime()).call("host_check");
  expect(text).toMatch(/^This machine \(studio\.local\): .*System +Darwin 24\.1\.0, up 1d1h/s);
  expect(text).toContain("/System/Volumes/Data is 96% full: 20 GiB of 460 GiB free.");
  expect(text).toMatch(/Load +1\.52 1\.80 2\.01 on 8 cores/);
  expect(text).toMatch(/Memory +3 GiB of 16 GiB available/);
  expect(text).toMatch(/TCP ports +127\.0\.0\.1:5432, 8080/);
  expect(text).toMatch(/^Some App +13% +200 MiB +501 +ops$/m);
  expect(data.hosts[0].disks.map(({ mount, inodes_used_percent }) => [mount, inodes_used_percent])).toEqual([
    ["/System/Volumes/Data", 1],
    ["/Volumes/My Backup", undefined],
  ]);
});

test("reaches only as far as the toolsets that are on", async () => {
  const ssh = { hosts: { web1: { hostname: "web1.invalid" } } };
  const local = await sandbox({ config: { toolsets: ["shell"], ssh } }).runtime();
  expect(await local.call("host_check", { host: "web1" })).toMatchObject({ status: "error", fault: "invalid" });

  const rules = [{ action: "deny", hosts: ["web1"] }];
  const remote = await sandbox({ config: { toolsets: ["ssh"], ssh, rules } }).runtime();
  expect((await remote.call("host_check")).status).toBe("denied");
});
