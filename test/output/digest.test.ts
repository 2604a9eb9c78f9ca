import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Digest } from "../../src/output/digest/digest.ts";
import { layOut } from "../../src/output/digest/layout.ts";
import { severityOf } from "../../src/output/digest/severity.ts";
import { accessLine, applicationLine, linesOf, seeded, wordFor } from "./logs.ts";

function digestOf(text, options = {}, budget = 10_000) {
  const digest = new Digest(options);
  digest.add(text, 1);
  return layOut(digest, budget);
}

const routine = (count) => linesOf(count, (n) => `Mar  1 10:00:00 web1 app[7]: served request ${n} in ${n % 90} ms`);
const amid = (text) => `${routine(400)}${text}\n${routine(400)}`;

describe("severity", () => {
  test.each([
    [4, "2026-03-01 10:00:00,123 FATAL [main] c.e.App: giving up"],
    [4, "<2>Mar  1 10:00:00 web1 app: giving up"],
    [3, "E0301 10:00:00.123456       1 sync.go:12] giving up"],
    [3, 'ts=2026-03-01T10:00:00Z level=error msg="giving up"'],
    [3, '{"level":50,"msg":"giving up"}'],
    [3, '{"PRIORITY":"3","MESSAGE":"giving up"}'],
    [3, "Mar  1 10:00:00 web1 daemon.err app: giving up"],
    [3, '10.0.0.1 - - [01/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 502 12'],
    [3, "连接数据库超时"],
    [2, "2026/03/01 10:00:00 [warn] 7#7: *1 buffering to a file"],
    [2, "03-01 10:00:00.123  1702  2395 W ActivityManager: slow"],
    [2, "2026-03-01 10:00:00 INFO retrying after a failure"],
    [2, "1:M 01 Mar 2026 10:00:00.123 # Client id=7 scheduled to be closed"],
    [1, "kernel: eth0 NIC Link is Down"],
    [0, '{"level":"info","msg":"done","error":null}'],
    [1, "done: 0 errors, failed=0"],
    [0, '10.0.0.1 - - [01/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 500'],
  ])("is %i for %s", (severity, line) => expect(severityOf(line)).toBe(severity));
});

describe("a log", () => {
  test("folds repeats, and puts the rare and severe first", () => {
    const text = digestOf(
      amid(`${linesOf(63, (n) => `WARN timeout on try ${n}`)}ERROR disk 3 is gone\nFATAL no quorum`),
    );
    expect(text).toContain("Digest of 865 lines");
    expect(text).toContain("L465 FATAL no quorum\nL464 ERROR disk 3 is gone\nL401 ×63 WARN timeout on try 0\n");
    expect(text).toContain("… 835 lines left out (L11-L845) …");
  });

  test("shows a rare line that has no keyword", () => {
    const line = "Mar  1 10:00:00 web1 kernel: EXT4-fs (sda1): Remounting filesystem read-only";
    expect(digestOf(amid(line))).toContain(`Rare lines:\nL401 ${line}`);
  });

  test("tells lines apart by a status or a numeric level", () => {
    const text = digestOf(
      linesOf(900, (n) => `{"level":${n === 450 ? 50 : 30},"status":${n === 300 ? 503 : 200},"n":${n}}`),
    );
    expect(text).toMatch(/^L301 .*503.*\nL451 .*"level":50/m);
  });

  test("fits 150 distinct problems by dropping what every line repeats", () => {
    const problem = (n) => `${wordFor(n)} ${wordFor(n + 500)} failed at ${wordFor(n + 900)}`;
    const prefix = "2026-03-01 10:00:00,123 node-17.dc1.example.com ERROR [pool-1-thread-4] com.example.shop.db.Store:";
    const text = digestOf(linesOf(3_000, (n) => `${prefix} ${problem(n % 150)} ${n}`));
    for (let n = 0; n < 150; n++) expect(text).toContain(problem(n));
  });

  test("says how many problems did not fit, and keeps the worst", () => {
    const text = digestOf(
      `${linesOf(900, (n) => `WARN ${wordFor(n)} ${wordFor(n + 900)} is late`)}FATAL gone\n${routine(50)}`,
    );
    expect(text).toMatch(/^L901 (FATAL )?gone$/m);
    expect(text).toMatch(/… \d+ more distinct problems are not shown/);
  });

  test("finds one error among more distinct lines than it can hold", () => {
    const noise = (from) => linesOf(20_000, (n) => `error for ${wordFor(from + n)} in ${wordFor(from + n + 7)}`);
    expect(digestOf(`${noise(0)}fatal for once in here\n${noise(50_000)}`)).toContain("L20001 fatal for once in here");
  });

  test("folds one message with many different fields, and counts it as one", () => {
    const line = (n) => `{"level":"warn","msg":"slow query","user":"${wordFor(n)}","table":"${wordFor(n + 500)}"}`;
    const text = digestOf(amid(linesOf(300, line)));
    expect(text).toContain("Problems: 1 distinct, 300 in all");
    expect(text).toMatch(/^L401 ×300 warn slow query .*\(\+299 alike/m);
  });

  test("shows a late message with no keyword after mixes of usual words have used up the room", () => {
    const random = seeded(3);
    const name = () => wordFor(Math.floor(random() * 25));
    const noise = linesOf(20_000, () => `cron[7]: ${name()} ran ${name()} on ${name()}`);
    const line = "kernel: Possible SYN flooding on port 443";
    const text = digestOf(`${noise}${linesOf(30, () => line)}${noise}`);
    expect(text).toContain(`Rare lines:\nL20001 ×30 ${line}\n`);
    expect(text.split("Rare lines:")[1].split(/Most frequent:|Start:/)[0]).not.toContain("cron");
  });

  test("shows a keyword that lies deep in a long line", () => {
    expect(digestOf(amid(`start ${"pad ".repeat(9_000)}connection refused ${"pad ".repeat(900)}`))).toMatch(
      /^L401 start .*….*connection refused/m,
    );
  });

  test("of requests stays small, and ends with its last line", () => {
    const random = seeded(1);
    const text = digestOf(`${linesOf(8_000, () => accessLine(random))}FATAL gone\n`);
    expect(text.length).toBeLessThan(5_500);
    expect(text).toMatch(/FATAL gone$/);
  });

  test("reads the same with a byte order mark and CRLF", () => {
    const body = (text) => digestOf(text).replace(/\d+ bytes/, "");
    const log = amid("ERROR gone\n\tat a.B.c(B.java:1)");
    expect(body(`\ufeff${log.replaceAll("\n", "\r\n")}`)).toBe(body(log));
  });
});

describe("stack traces", () => {
  test.each([
    "ERROR request failed\njava.lang.IllegalStateException: closed\n\tat a.Pool.get(Pool.java:4)\nCaused by: java.io.IOException: reset\n\tat a.Io.read(Io.java:9)\n\t... 3 more",
    "ERROR job failed\nTraceback (most recent call last):\n  File \"a.py\", line 3, in run\n    load()\nKeyError: 'id'",
    "a.rb:3:in 'load': no such key (KeyError)\n\tfrom a.rb:9:in 'run'\n\tfrom a.rb:12:in '<main>'",
    "TypeError: x is not a function\n    at run (/app/a.js:3:9)\n    at /app/b.js:1:1",
    "panic: nil map\ngoroutine 1 [running]:\nmain.run(0x1)\n\t/app/main.go:12 +0x1d\nmain.main()\n\t/app/main.go:5 +0x2",
    "api-1 | java.io.IOException: reset\napi-1 | \tat a.Io.read(Io.java:9)\napi-1 | \tat a.Io.run(Io.java:2)",
  ])("stay together and fold: %j", (trace) => {
    const text = digestOf(routine(200) + `${trace}\n${routine(200)}`.repeat(3));
    expect(text).toContain(`\nL201 ×3 ${trace}\n`);
    expect(text).toContain("Problems: 1 distinct");
  });

  test("a thread dump shows the blocked threads, their lock and its holder", () => {
    const thread = (name, state, ...stack) =>
      [`"${name}" #9 prio=5 tid=0x7f01 nid=0x2a`, `   java.lang.Thread.State: ${state}`, ...stack, ""].join("\n");
    const idle = linesOf(200, (n) => thread(`idle-${n}`, "WAITING (parking)", "\tat a.Idle.park(Idle.java:1)"));
    const waits = ["\tat a.Cache.get(Cache.java:7)", "\t- waiting to lock <0x00c0ffee> (a a.Cache)"];
    const blocked = linesOf(3, (n) => thread(`http-${n}`, "BLOCKED (on object monitor)", ...waits));
    const holder = thread(
      "loader",
      "RUNNABLE",
      "\tat a.Cache.fill(Cache.java:9)",
      "\t- locked <0x00c0ffee> (a a.Cache)",
    );
    const [focused] = digestOf(`${idle}${blocked}${holder}\n${idle}`, { focus: "BLOCKED" }).split("Start:");
    for (const part of ["BLOCKED 3", '"http-0"', "http-1, http-2", waits[1], 'held by "loader"', "a.Cache.fill"]) {
      expect(focused).toContain(part);
    }
    expect(focused).not.toContain("idle-");
  });
});

describe("structured output", () => {
  test("a diff lists its files, and its code is not taken for problems", () => {
    const file = (name) =>
      `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n-old\n${linesOf(500, () => "+throw error;")}`;
    const text = digestOf(file("a.ts") + file("b.ts"));
    expect(text).toContain("Changed files: 2\nL1 a.ts +500 -1\nL505 b.ts +500 -1\nStart:");
  });

  test("a table keeps its header and its one odd row", () => {
    const row = (n) =>
      `${wordFor(n)}-x7k2p   ${n === 1_500 ? "0/1     Pending" : "1/1     Running"}   0          ${n % 40}d`;
    const text = digestOf(`NAME   READY   STATUS    RESTARTS   AGE\n${linesOf(3_000, row)}`);
    expect(text).toContain("STATUS: Running ×2999, Pending ×1");
    expect(text).toContain(`NAME   READY   STATUS    RESTARTS   AGE\nL1502 ${row(1_500)}`);
  });

  test("a table tells many restarts from a few", () => {
    const restarts = (n) => (n === 900 ? "412 (1m ago)" : n % 10 === 0 ? "1 (3d ago)" : "0");
    const text = digestOf(`NAME   STATUS    RESTARTS\n${linesOf(1_000, (n) => `p${n}   Running   ${restarts(n)}`)}`);
    expect(text).toContain("RESTARTS\nL902 p900   Running   412 (1m ago)");
  });

  test.each([0, 2])("JSON with an indent of %i shows its shape and its odd value", (indent) => {
    const items = Array.from({ length: 900 }, (_, n) => ({
      name: `p${n}`,
      status: { phase: n === 400 ? "Pending" : "Up" },
    }));
    const text = digestOf(JSON.stringify({ kind: "List", items }, null, indent));
    expect(text).toContain('.kind: "List"\n.items[]: 900 items\n.items[].name: "p0", "p1", … 900 values');
    expect(text).toContain('.items[].status.phase: "Pending" ×1 (item 400 "p400"), "Up" ×899');
  });
});

describe("an analysis", () => {
  test("puts the focus first, and has 40 lines of each end", () => {
    const text = digestOf(amid("ERROR gone"), { analysis: true, focus: "REQUEST 123 | nothing" });
    expect(text).toMatch(/^Digest.*\nFocus .*: 2 matching lines\nL124 .*request 123 .*\nL525 /);
    expect(text).toContain("(L41-L761)");
  });

  test("of a short text shows it whole, under its problems", () => {
    expect(digestOf("a\nERROR b\n", { analysis: true })).toMatch(/L2 ERROR b\nAll lines:\na\nERROR b$/);
  });
});

test("any text gives a well-formed digest within any budget, with no line cut by the last guard", async () => {
  const random = seeded(2);
  const fragments = [
    "NAME  STATUS",
    '{"a":[',
    '"t" BLOCKED',
    "\tat a.b(C.java:1)",
    "Traceback (most recent call last):",
    "}",
  ];
  const line = fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 40 }),
    fc.constantFrom(...fragments, "", `ERROR ${"😀".repeat(1_500)}`, `${"😀".repeat(900)} failed`),
    fc.nat().map(() => applicationLine(random)),
  );
  const text = fc.array(fc.tuple(line, fc.nat(20)), { maxLength: 60, size: "max" });
  const options = fc.record({ analysis: fc.boolean(), focus: fc.constantFrom(undefined, "error", "(", "|") });
  const property = fc.property(text, options, fc.nat(12_000), (parts, chosen, budget) => {
    const digest = digestOf(`${parts.map(([part, times]) => `${part}\n`.repeat(times)).join("")}last`, chosen, budget);
    expect(digest.length).toBeLessThanOrEqual(budget);
    expect(digest.isWellFormed()).toBe(true);
    if (budget >= 200) expect(digest).toMatch(/last$/);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
