import { describe, expect, test } from "vitest";
import type { Effect, HttpEffect } from "../../src/core/plan.ts";
import type { PathFacts } from "../../src/core/verdict.ts";
import { gradeEffects } from "../../src/risk/grade.ts";
import { classifyHost } from "../../src/risk/network.ts";
import { splitWords } from "../../src/risk/shell/split.ts";
import { CONTEXT, grade } from "./labelled.ts";

const riskOf = (effect: Effect) => gradeEffects([effect], CONTEXT).risk;

describe("with a target to inspect", () => {
  const files: Record<string, PathFacts | undefined> = {
    "/tmp/old": { type: "file" },
    "/tmp/dir": { type: "directory" },
    "/tmp/dir/old": { type: "file" },
    "/tmp/hidden": undefined,
    "/tmp/key": { type: "file", realPath: "/home/ops/.ssh/id_rsa" },
    "/tmp/dangling": { type: "missing", realPath: "/etc/cron.d/job" },
    "/tmp/state": { type: "file", realPath: "/home/ops/.local/state/opsbelt/token" },
    "/home/ops/work/notes": { type: "file" },
  };
  const inspect = (path: string) => (path in files ? files[path] : { type: "missing" as const });

  test.each([
    ["date > /tmp/new", "low"],
    ["date > report.txt", "low"],
    ["date > /tmp/old", "high"],
    ["date | tee /tmp/hidden", "high"],
    ["date > /tmp/dangling", "high"],
    ["date > /tmp/state", "critical"],
    ["cp a /tmp/dir", "medium"],
    ["cp old /tmp/dir", "high"],
    ["cp -n a /tmp/old", "medium"],
    ["mv a /tmp/old", "high"],
    ["cp ol* /tmp/dir/", "high"],
    ["cd /tmp/dir && date > old", "high"],
    ["cd /tmp/none; date > notes", "high"],
    ["mv notes /tmp/new; date > /tmp/new", "high"],
    ["git checkout notes", "high"],
    ["git checkout notes --", "medium"],
    ["cat /tmp/key", "high"],
    ["grep x < /tmp/state", "critical"],
    ["cat /tmp/hidden", "safe"],
    ["ssh web1 'date > /tmp/new'", "high"],
    ["docker exec web cat /tmp/key", "safe"],
  ])("%s is %s", (script, risk) => expect(grade(script, { inspect }).risk).toBe(risk));

  test("on a remote host, paths are asked about as written, after any cd", () => {
    const asked: string[] = [];
    const collect = (path: string, purpose: string) => void (purpose === "write" && asked.push(path));
    grade("date > a; date > ~/b; cd logs && date > c", { cwd: undefined, home: undefined, inspect: collect });
    expect(asked).toEqual(["a", "~/b", "logs/c"]);
  });
});

test("our own paths count wherever they are configured", () => {
  const ownPaths = ["/x/conf/opsbelt", "/x/var/opsbelt", "/srv/policy.yaml"];
  const scripts = [
    "cat /srv/policy.yaml",
    "cat /x/conf/opsbelt/a",
    "cat /x/var/*/a",
    "grep -r a /x/var/opsbelt",
    "tee /srv/pol*",
    "ls /x/var/opsbelt",
  ];
  expect(scripts.map((script) => grade(script, { ownPaths }).risk)).toEqual([
    "high",
    "high",
    "critical",
    "critical",
    "critical",
    "safe",
  ]);
});

test.each([
  ["write", "/srv/new.txt", "/srv/new.txt", false, "low"],
  ["write", "/tmp/old.txt", "/tmp/old.txt", true, "high"],
  ["write", "/srv/a/.git/hooks/pre-push", "/srv/a/.git/hooks/pre-push", false, "high"],
  ["write", "/tmp/link", "/home/ops/.config/opsbelt/config.yaml", false, "critical"],
  ["read", "/etc/hosts", "/etc/hosts", true, "safe"],
  ["read", "/tmp/link", "/etc/shadow", true, "high"],
  ["read", "/home/eve/.local/state/opsbelt/a", "/data/a", true, "critical"],
  ["list", "/home/ops/.local/state/opsbelt", "/home/ops/.local/state/opsbelt", true, "safe"],
] as const)("%s of %s (really %s, exists: %s) is %s", (access, path, realPath, exists, risk) => {
  expect(riskOf({ kind: "file", access, path, realPath, exists })).toBe(risk);
});

test.each<[Partial<HttpEffect>, string]>([
  [{}, "safe"],
  [{ method: "delete" }, "high"],
  [{ method: "POST", meaning: { risk: "safe", reason: "searches" } }, "safe"],
  [{ headers: { "X-HTTP-Method-Override": "DELETE" } }, "high"],
  [{ addresses: ["169.254.169.254"] }, "high"],
  [{ url: "http://0xa9fea9fe/", meaning: { risk: "safe", reason: "searches" } }, "high"],
])("a request with %j is %s", (changes, risk) => {
  expect(riskOf({ kind: "http", method: "GET", url: "https://example.com/a", ...changes })).toBe(risk);
});

test("an argv's input is read, and a declared effect passes through", () => {
  expect(riskOf({ kind: "argv", argv: ["psql"], stdin: "select 1" })).toBe("safe");
  expect(riskOf({ kind: "argv", argv: ["psql"], stdin: "drop table t" })).toBe("high");
  expect(riskOf({ kind: "declared", summary: "x", risk: "medium", reason: "y" })).toBe("medium");
});

test.each(
  Object.entries({
    metadata:
      "169.254.169.254 0251.0376.0251.0376 2852039166 169.254.43518 [::ffff:169.254.169.254] fd00:ec2::254 Metadata.Google.Internal. 169.254.169.254.nip.io 100.100.100.200",
    loopback: "localhost app.localhost 127.1 ::1 0.0.0.0",
    private: "10.0.0.1 172.31.0.1 192.168.1.1 fd12::1 db api.default.svc printer.local",
    public: "example.com 172.32.0.1 8.8.8.8 2001:db8::1 localhost.example.com",
  }),
)("hosts that are %s", (kind, hosts) => {
  expect(hosts.split(" ").filter((host) => classifyHost(host) !== kind)).toEqual([]);
});

describe("splitWords", () => {
  test.each([
    [`commit -m "a b" 'c $d' e\\ f ""`, ["commit", "-m", "a b", "c $d", "e f", ""]],
    ["ls *.txt {a,b} ~ #1", ["ls", "*.txt", "{a,b}", "~", "#1"]],
    ['-o jsonpath={.items[?(@.type=="Ready")].x}', ["-o", 'jsonpath={.items[?(@.type=="Ready")].x}']],
    ["A=1 if \\\r\n x\n", ["A=1", "if", "x"]],
  ])("splits %s", (text, words) => expect(splitWords(text)).toEqual(words));

  test.each([
    ["get pods | grep x", /pipe.*read_output/],
    ["get pods > f", /redirection.*shell/],
    ["get pods; ls", /chains.*shell/],
    ["get pods && ls", /chains/],
    ["logs $(cat x)", /substitution/],
    ['logs "$POD"', /variable \(\$POD\)/],
    ["logs 'x", /quotes/],
  ])("refuses %s", (text, message) => expect(() => splitWords(text)).toThrow(message));
});
