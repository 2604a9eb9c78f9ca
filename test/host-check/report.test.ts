import { expect, test } from "vitest";
import { findingsOf } from "../../src/tools/host-check/findings.ts";
import { fleetText } from "../../src/tools/host-check/fleet-text.ts";
import { hostText } from "../../src/tools/host-check/host-text.ts";
import { parseReadings } from "../../src/tools/host-check/parse/readings.ts";
import { LINE_BYTES } from "../../src/tools/host-check/script.ts";
import { sandbox } from "../support/sandbox.ts";

/** A report from lines as the script prints them. */
function report(lines, { host = "web1", redact = (text) => text } = {}) {
  const readings = parseReadings(["begin facts", ...lines, "done facts", "end"].join("\n"), redact);
  return { host, findings: findingsOf(readings), ...readings };
}
const messages = (lines) => report(lines).findings.map(({ severity, message }) => `${severity}: ${message}`);
const disk = (percent) => `disks /dev/sda1 1048576 1 1024 ${percent}% /data`;
const memory = (available) => [
  "facts /proc/meminfo:MemTotal: 1048576 kB",
  `facts /proc/meminfo:MemAvailable: ${available} kB`,
];
const sampled = (idle) => [
  "processes before cpu 0 0 0 0 0 0 0 0",
  `processes after cpu ${100 - idle} 0 0 ${idle} 0 0 0 0`,
];

test.each([
  ["a disk with room", [disk(89)], []],
  ["a disk that is filling", [disk(90)], ["warning: /data is 90% full: 1 MiB of 1 GiB free."]],
  ["no inodes", [disk(5), "disks inodes", disk(100)], ["critical: /data has used 100% of its inodes."]],
  ["a file system without inodes", [disk(5), "disks inodes", "disks /dev/sda1 0 0 0 - /data"], []],
  ["a disk turned read-only", ["mounts ro ext4 /data", disk(5)], ["critical: /data has turned read-only."]],
  ["enough memory", memory(500_000), []],
  ["little memory", memory(20_480), ["critical: Memory is low: 20 MiB of 1 GiB available."]],
  [
    "a container near its limit",
    [...memory(900_000), "facts memory.max:104857600", "facts memory.current:103809024"],
    ["critical: Memory is low: 1 MiB of 100 MiB available."],
  ],
  [
    "a container full of cache",
    [
      ...memory(900_000),
      "facts memory.max:104857600",
      "facts memory.current:103809024",
      "facts memory.stat:inactive_file 90000000",
    ],
    [],
  ],
  ["a burst of load", ["facts cores:2", "facts /proc/loadavg:9.00 0.50 0.10 1/9 9"], []],
  ["lasting load", ["facts cores:2", "facts /proc/loadavg:9.50 6.00 3.00 1/9 9"], ["warning: Load is 9.5 on 2 cores."]],
  [
    "slow disks",
    ["facts /proc/pressure/io:full avg10=50.00 avg60=31.20 avg300=1.00 total=9"],
    ["warning: All work waited for disks 31.2% of the last minute."],
  ],
  [
    "one busy core of many",
    [...sampled(90), "processes 7 app 99.4 10 - java"],
    ["note: java (pid 7) is using 99% of a core."],
  ],
  [
    "a saturated CPU",
    [...sampled(2), "processes 7 app 190 10 api.service java"],
    ["warning: The CPU is 98% busy. java (pid 7, api.service) is using 190% of a core."],
  ],
  [
    "a crash loop",
    [
      "units api.service loaded activating auto-restart API",
      "said:api.service starting",
      "said:api.service FATAL: no config",
      "said:api.service bye",
    ],
    ["warning: api.service is waiting to restart. It logged: FATAL: no config"],
  ],
  [
    "an OOM kill",
    ["errors from journal", "errors 2027-01-02T10:00:07+0000 web1 kernel: Out of memory: Killed process 7 (java)"],
    [
      "warning: Memory ran out: 10:00:07 kernel: Out of memory: Killed process 7 (java)",
      "note: 1 error in the journal's last hour.",
    ],
  ],
  ["a probe that hangs", ["begin ports"], ["warning: Reading ports took over 5 s."]],
])("findings for %s", (_name, lines, expected) => {
  expect(messages(lines)).toEqual(expected);
});

test("what could not be read is never reported as healthy", () => {
  const text = hostText(report(["units ! systemctl failed", "begin ports", "errors ! journalctl failed"]));
  expect(text).not.toMatch(/none$|No errors/m);
  expect(text).toContain("ports (no answer in 5 s)");
  expect(text).toContain("units (systemctl failed)");
});

test("reads ports from ss, netstat and /proc", () => {
  const { listening } = report([
    'ports LISTEN 0 511 0.0.0.0:80 0.0.0.0:* users:(("nginx",pid=43,fd=4),("nginx",pid=42,fd=4))',
    'ports LISTEN 0 511 [::]:80 [::]:* users:(("nginx",pid=43,fd=5))',
    "ports tcp 0 0 :::22 :::* LISTEN 27/sshd: /usr/sbin",
    "ports    0: 0100007F:1538 00000000:0000 0A 00000000:00000000",
    "ports    1: 00000000000000000000000001000000:18EB 00000000000000000000000000000000:0000 0A 0",
  ]);
  expect(listening).toEqual([
    { address: "*", port: 22, process: "sshd", pid: 27 },
    { address: "*", port: 80, process: "nginx", pid: 43 },
    { address: "127.0.0.1", port: 5432 },
    { address: "[::1]", port: 6379 },
  ]);
});

test("folds repeated errors, and spells out control characters", () => {
  const repeats = [1, 2, 3].map((n) => `errors Jan  2 10:00:0${n} web1 api[${n}]: error: request ${n}00 timed out`);
  const text = hostText(
    report(["errors from /var/log/messages", "errors Jan  1 09:00:00 web1 x: fail \x1b[2J", ...repeats]),
  );
  expect(text).toContain(
    "Jan  2 10:00:03 web1 api[3]: error: request 300 timed out (3 times)\nJan  1 09:00:00 web1 x: fail \\x1b[2J",
  );
});

test("no cut leaves half a credential", () => {
  const secret = "s3cret-value-that-is-long";
  const redact = (text) => text.replaceAll(secret, "***");
  const cutByScript = `errors ${"x".repeat(LINE_BYTES - 20)} ${secret}`.slice(0, LINE_BYTES);
  const cutForText = `errors ${"y".repeat(190)} ${secret}`;
  const checked = report(["errors from journal", cutByScript, cutForText], { redact });
  expect(hostText(checked) + JSON.stringify(checked)).not.toContain("s3cret");
});

test("the worst host still fits the default budget", () => {
  const many = (make) =>
    Array.from({ length: 300 }, (_, n) =>
      make(
        n,
        n.toString(26).replace(/\d/g, (d) => "qrstuvwxyz"[d]),
      ),
    );
  const text = hostText(
    report([
      ...many((n) => `disks /dev/d${n} 9 9 0 100% /srv/volume-${n}`),
      ...many((n) => `units unit-${n}.service loaded failed failed`),
      ...many((n) => `ports LISTEN 0 1 10.0.0.1:${8000 + n} *:* users:(("server",pid=${n},fd=4))`),
      "errors from journal",
      ...many((_, word) => `errors ${`${word}z `.repeat(80)}`),
    ]),
  );
  expect(text.length).toBeLessThan(6_000);
  expect(text).toContain("and 288 more");
});

test("a large fleet's table puts trouble first and counts what does not fit", () => {
  const healthy = Array.from({ length: 500 }, (_, n) => report([disk(10)], { host: `ok${n}` }));
  const text = fleetText(
    [...healthy, report([disk(99)], { host: "full" }), { host: "gone", error: "No route." }],
    2_000,
  );
  const lines = text.split("\n");
  expect(lines[0]).toBe("502 hosts: 1 unchecked, 1 critical, 500 ok");
  expect(lines[3]).toMatch(/^gone +unchecked .* No route\.$/);
  expect(lines[4]).toMatch(/^full +critical +99% .* \/data is 99% full/);
  const shown = lines.filter((line) => /^ok\d/.test(line)).length;
  expect(lines.at(-1)).toBe(`and ${500 - shown} more: ${500 - shown} ok`);
  expect(text.length).toBeLessThan(2_200);
});

test("every next step that a finding suggests is a read", async () => {
  const { findings } = report([
    ...["begin mount /mnt/my nfs", "mounts ro ext4 /data", disk(99), "disks inodes", disk(99)],
    ...["units api@1.service loaded failed failed", "errors from journal", "errors oops"],
    ...[...sampled(2), "processes count 900 80 9", "processes 7 app 190 10 - java"],
  ]);
  const runtime = await sandbox().runtime();
  const steps = findings.flatMap(({ next }) => next ?? []);
  expect(steps).toHaveLength(9);
  for (const step of steps) expect([step, (await runtime.assess(step)).risk]).toEqual([step, "safe"]);
});
