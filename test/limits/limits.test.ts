import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Raw, serve } from "../http/server.ts";
import { marker } from "../support/sandbox.ts";
import { capped, saying } from "./capped.ts";

const MB = 1_000_000;
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

describe("the configuration", () => {
  const host = (index) => `    host-${index}: { hostname: h${index}.example.com, user: ops, port: 22, mode: strict }`;

  test("of nearly 4 MB loads", async () => {
    const { run } = capped(900, { config: `ssh:\n  hosts:\n${lines(48_000, host)}` });
    expect(await run(["tools"])).toEqual(saying(0, /ssh_execute/));
  });

  test.each([
    ["over 4 MB", `ssh:\n  hosts:\n${lines(60_000, host)}`, /4 MB/],
    ["nested without end", `rules: ${"[".repeat(MB)}`, /:1: this is nested/],
    [
      "of aliases that multiply",
      `a0: &a0 [x]\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
      /alias/i,
    ],
  ])("%s is refused", async (_name, config, words) => {
    expect(await capped(200, { config }).run(["tools"])).toEqual(saying(2, words));
  });
});

describe("grading", () => {
  const grade = (command, megabytes) => capped(megabytes).run(["risk", "--jsonl"], JSON.stringify({ command }));

  test.each([
    ["one word", `echo ${"a".repeat(MB - 5)}`],
    ["words", `ls${" a".repeat(MB / 2 - 1)}`],
    ["commands", "ls -l /tmp\n".repeat(40_000)],
    ["a pipeline", `ls${" | cat".repeat(90_000)}`],
    ["a here-document", `cat <<E\n${"line $HOME\n".repeat(90_000)}E`],
    ["wrappers", `${"nice ".repeat(60)}ls`],
  ])("takes %s up to its limit", async (_name, command) => {
    expect(await grade(command, 600)).toEqual(saying(0, /"risk":"safe"/));
  });

  test.each([
    ["length", `echo ${"a".repeat(MB)}`],
    ["wrappers", `${"nice ".repeat(100_000)}ls`],
    ["substitutions", `${"echo $(".repeat(50_000)}ls${")".repeat(50_000)}`],
    ["syntax", `${"( ".repeat(100_000)}ls${" )".repeat(100_000)}`],
    ["braces", `echo ${"{a,b}".repeat(60)}`],
    ["loops", `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}cat $a${"; done".repeat(12)}`],
  ])("runs nothing that is past its limit of %s", async (_name, command) => {
    expect(await capped(300).call("shell", { command })).toEqual(saying(2, /too complex|the limit is/));
  });
});

describe("output", () => {
  test("past what one entry stores keeps both ends, and can be searched", async () => {
    const { call } = capped(150);
    const command = "echo FIRST; yes 'a line of forty characters, give or take' | head -c 300000000; echo; echo LAST";
    const id = marker((await call("shell", { command, timeout: 100 })).text, "output_id");
    expect(await call("read_output", { id, grep: "FIRST|LAST" })).toEqual(saying(0, /FIRST.*LAST/s));
  });

  test.each([
    [
      "a table of 600,000 rows",
      () => `NAME STATUS\npod-x Evicted\n${lines(600_000, (n) => `pod-${n} Running`)}`,
      /Evicted/,
    ],
    [
      "JSON of 70 MB",
      () => `[${lines(MB, (n) => `{"id":${n},"state":"running","note":"${"x".repeat(30)}"},`)}1]`,
      /1,?000,?000 lines/,
    ],
    ["JSON that nests without end", () => "[".repeat(5 * MB) + "]".repeat(5 * MB), /output_id/],
    [
      "a million distinct lines",
      () => lines(MB, (n) => `error in ${n.toString(36).replace(/\d/g, (d) => "GHIJKLMNOP"[d])}`),
      /Problems/,
    ],
  ])("digests %s", async (_name, content, words) => {
    const { run, write } = capped(180);
    expect(await run(["analyze", write("input", content())])).toEqual(saying(0, words));
  });
});

describe("files", () => {
  test("are edited up to 20 MB, and left alone past that", async () => {
    const { call, write } = capped(300);
    for (const [count, expected] of [
      [1_900_000, saying(0, /Edited/)],
      [2_200_000, saying(2, /20 MB/)],
    ]) {
      const path = write("large.conf", `${"key value\n".repeat(count)}last 1\n`);
      expect(await call("edit_file", { path, old: "last 1", new: "last 2" }, "--yes")).toEqual(expected);
      expect(readFileSync(path, "utf8").at(-2)).toBe(expected.code === 0 ? "2" : "1");
    }
  });

  test("past what is listed or matched are said to be more", async () => {
    const { call, cwd } = capped(200);
    mkdirSync(join(cwd, "many"));
    for (let index = 0; index < 101_000; index++) writeFileSync(join(cwd, "many", `${index}.log`), "");
    expect(await call("list_directory", { path: "many" })).toEqual(saying(0, /20,?000/));
    expect(await call("search_files", { path: "many", pattern: "*.log" })).toEqual(saying(0, /100,?000/));
  });
});

describe("replies", () => {
  const bomb = () => new Raw(200, gzipSync(Buffer.alloc(500 * MB, "line\n")), { "content-encoding": "gzip" });

  test("to a request are cut at 16 MB, however small they were when packed", async () => {
    const { url } = await serve(bomb);
    expect(await capped(250).call("http_request", { url })).toEqual(saying(0, /16 MB/));
  });

  test("of a service are taken up to 64 MB, and refused past that", async () => {
    const values = Array.from({ length: 500 }, (_, index) => [1_700_000_000 + 60 * index, "1.25"]);
    const result = Array.from({ length: 6_000 }, (_, pod) => ({ metric: { pod: `pod-${pod}` }, values }));
    const { url } = await serve(({ query, form }) =>
      (form ?? query).query === "up" ? { status: "success", data: { resultType: "matrix", result } } : bomb(),
    );
    const config = { services: { metrics: { type: "prometheus", url } } };
    const range = { start: "1700000000", end: "1700030000" };
    expect(await capped(900, { config }).call("prometheus_query", { query: "up", ...range })).toEqual(
      saying(0, /6,?000 series/),
    );
    expect((await capped(250, { config }).call("prometheus_query", { query: "big", ...range })).text).toContain(
      "64 MB",
    );
  });
});
