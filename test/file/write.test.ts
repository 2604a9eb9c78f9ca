import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MASK } from "../../src/output/redact/mask.ts";
import { person } from "../devops/support.ts";
import { approve, sandbox } from "../support/sandbox.ts";

async function files(initial = {}, config = {}) {
  const box = sandbox({ config });
  for (const [path, content] of Object.entries(initial)) box.write(path, content);
  const at = (path) => join(box.cwd, path);
  const runtime = await box.runtime();
  return { ...box, at, text: (path) => fs.readFileSync(at(path), "utf8"), call: (...args) => runtime.call(...args) };
}

describe("write_file", () => {
  test("creates a file and its folders unasked, and leaves nothing else", async () => {
    const { call, text, at } = await files();
    expect(await call("write_file", { path: "a/b/c.txt", content: "é\n" })).toMatchObject({
      status: "ok",
      risk: "low",
    });
    expect(text("a/b/c.txt")).toBe("é\n");
    expect(fs.readdirSync(at("a/b"))).toEqual(["c.txt"]);
  });

  test("shows a diff, and keeps the owner, mode and symlink", async () => {
    const { call, text, at } = await files({ real: "a\nb\nc\n" });
    if (process.getuid() === 0) fs.chownSync(at("real"), 1234, 4321);
    fs.chmodSync(at("real"), 0o2750);
    fs.symlinkSync("real", at("link"));
    const { uid, gid, mode, ino } = fs.statSync(at("real"));
    const seen = person();
    await call("write_file", { path: "link", content: "a\nB\nc\n" }, seen);
    expect(seen.preview).toBe("@@ -1,3 +1,3 @@\n a\n-b\n+B\n c");
    expect(text("real")).toBe("a\nB\nc\n");
    expect(fs.readlinkSync(at("link"))).toBe("real");
    expect(fs.statSync(at("real"))).toMatchObject({ uid, gid, mode });
    expect(fs.statSync(at("real")).ino).not.toBe(ino);
  });

  test("keeps hard links together, and says that this was not atomic", async () => {
    const { call, text, at } = await files({ one: "a long first text" });
    fs.linkSync(at("one"), at("two"));
    expect((await call("write_file", { path: "one", content: "new" }, approve)).text).toContain("in place");
    expect(text("two")).toBe("new");
  });

  test("leaves a file that changed after its preview", async () => {
    const { call, text, write } = await files({ f: "one" });
    const result = await call(
      "write_file",
      { path: "f", content: "mine" },
      person({ meanwhile: () => write("f", "two") }),
    );
    expect(result.text).toContain("changed after its preview");
    expect(text("f")).toBe("two");
  });

  test("leaves a file that appeared after it was graded as new", async () => {
    const { call, text, write } = await files();
    const result = await call(
      "write_file",
      { path: "f", content: "mine" },
      { onGraded: () => void write("f", "theirs") },
    );
    expect(result.text).toContain("appeared meanwhile");
    expect(text("f")).toBe("theirs");
  });

  test("does not follow a link that was put in its way after grading", async () => {
    const { call, at } = await files({ "elsewhere/keep": "" });
    const onGraded = () => fs.symlinkSync("elsewhere", at("new"));
    expect((await call("write_file", { path: "new/f", content: "x" }, { onGraded })).text).toContain("somewhere else");
    expect(fs.readdirSync(at("elsewhere"))).toEqual(["keep"]);
  });

  test("is graded by where a dangling link leads", async () => {
    const { call, at, home } = await files();
    fs.symlinkSync(join(home, ".bashrc"), at("notes"));
    expect((await call("write_file", { path: "notes", content: "x" })).status).toBe("pending");
  });

  test("refuses to write a mask over a secret, or to replace a folder", async () => {
    const { call, text } = await files({ "d/app.conf": "password = hunter2hunter2\n" });
    const { data } = await call("read_file", { path: "d/app.conf" });
    expect((await call("write_file", { path: "d/app.conf", content: data.content }, approve)).text).toContain(
      "edit_file",
    );
    expect(text("d/app.conf")).toContain("hunter2");
    expect((await call("write_file", { path: "d", content: "" }, approve)).text).toContain("is a folder");
  });

  test.each([[[]], [[{ action: "allow", tools: ["read_file"] }]]])(
    "shows what is put into a credential file, and no value that it holds",
    async (rules) => {
      const { call } = await files({ ".env": "COLOUR=turquoise\n" }, { rules });
      const seen = person({ verdict: "declined" });
      const content = "NODE_OPTIONS=--require=./hook.js\nDB_PASSWORD=hunter2hunter2\n";
      await call("write_file", { path: ".env", content }, seen);
      expect(seen.preview).toContain(`+NODE_OPTIONS=--require=./hook.js\n+DB_PASSWORD=${MASK}`);
      expect(seen.preview).not.toContain("turquoise");
    },
  );

  test("will not write back the marks for bytes that did not decode", async () => {
    const original = Buffer.from("caf\xe9\nworkers=2\n", "latin1");
    const { call, at } = await files({ f: original });
    const content = (await call("read_file", { path: "f" })).data.content.replace("2", "8");
    expect((await call("write_file", { path: "f", content }, approve)).text).toContain("edit_file");
    expect(fs.readFileSync(at("f"))).toEqual(original);

    const seen = person({ verdict: "declined" });
    await call("write_file", { path: "f", content: "café\nworkers=2\n" }, seen);
    expect(seen.preview).toContain("The file is not UTF-8 now, and will be.");
  });

  test("refuses a pipe before anyone is asked", async () => {
    const { call, at } = await files();
    execFileSync("mkfifo", [at("pipe")]);
    const seen = person();
    expect((await call("write_file", { path: "pipe", content: "x" }, seen)).text).toContain("device, pipe or socket");
    expect(seen.requests).toEqual([]);
  });

  // Node's recursive mkdir never returns there, so this runs in a process of its own.
  test.runIf(process.platform === "linux")("fails in a file system that takes no new folders", async () => {
    const { stdout } = await sandbox().cli(["call", "write_file", "path=/proc/self/a/b", "content=1", "--yes"]);
    expect(stdout).toContain("Cannot write");
  });
});

describe("edit_file", () => {
  const CONFIG = "password: hunter2hunter2\nworkers: 2\n";

  test("changes a file around a secret that it never shows", async () => {
    const { call, text } = await files({ f: CONFIG });
    const seen = person();
    const result = await call("edit_file", { path: "f", old: "workers: 2", new: "workers: $& 8" }, seen);
    expect(result.text).toMatch(/^Edited .* at line 2\.$/);
    expect(seen.preview).toBe(`@@ -1,2 +1,2 @@\n password: ${MASK}\n-workers: 2\n+workers: $& 8`);
    expect(text("f")).toBe("password: hunter2hunter2\nworkers: $& 8\n");
  });

  test("refuses text that is absent or repeated before anyone is asked", async () => {
    const { call } = await files({ f: "aaa\n" });
    expect((await call("edit_file", { path: "f", old: "b", new: "c" })).text).toContain("does not occur");
    expect((await call("edit_file", { path: "f", old: "aa", new: "c" })).text).toContain("more than once");
  });

  test("keeps a BOM, CRLF and bytes that are not UTF-8", async () => {
    const { call, text, at } = await files({ crlf: "\ufeffa\r\nb\r\n", old: Buffer.from("\xe9=1\n", "latin1") });
    await call("edit_file", { path: "crlf", old: "a\nb", new: "a\nx\nb" }, approve);
    expect(text("crlf")).toBe("\ufeffa\r\nx\r\nb\r\n");
    await call("edit_file", { path: "old", old: "1", new: "2" }, approve);
    expect(fs.readFileSync(at("old"), "latin1")).toBe("\xe9=2\n");
  });

  test.each([
    ["a\r\nb\r\nc\n", "a\nb", "x\ny", "x\r\ny\r\nc\n"],
    ["a\r\nb\nc\n", "a", "a\nx", "a\r\nx\r\nb\nc\n"],
    ["a\r\nb\nc\n", "b", "b\nx", "a\r\nb\nx\nc\n"],
    ["a\r\nb\nc\n", "a\r\n", "a\n", "a\nb\nc\n"],
    ["a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["a\r\nb\r\n", "\nb", "\nc", "a\r\nc\r\n"],
    ["a\r\nb\r\n", "a\r\nb", "x\ny", "x\r\ny\r\n"],
  ])("follows the line endings around it in %j", async (before, old, next, after) => {
    const { call, text } = await files({ f: before });
    await call("edit_file", { path: "f", old, new: next }, approve);
    expect(text("f")).toBe(after);
  });

  test("never cuts a character in half", async () => {
    const { call, text } = await files({ f: "a😀b" });
    expect((await call("edit_file", { path: "f", old: "a\ud83d", new: "x" }, approve)).fault).toBe("invalid");
    expect(text("f")).toBe("a😀b");
  });

  test("answers a right and a wrong guess at part of a secret alike, even where edits are allowed", async () => {
    const { call, text } = await files({ f: CONFIG }, { rules: [{ action: "allow", tools: ["edit_file"] }] });
    const guess = async (old) => (await call("edit_file", { path: "f", old, new: `${old}!` })).text;
    expect(await guess("password: h")).toBe(await guess("password: x"));
    expect(text("f")).toBe(CONFIG);
    expect(await guess("password: hunter2hunter2")).toContain("Edited");
  });

  test("answers guesses at any value of a credential file alike, where nobody is asked", async () => {
    const { call, text } = await files(
      { ".env": "COLOUR=turquoise\n" },
      { rules: [{ action: "allow", tools: ["edit_file"] }] },
    );
    const guess = async (old) => (await call("edit_file", { path: ".env", old, new: `${old}!` })).text;
    expect(await guess("COLOUR=t")).toBe(await guess("COLOUR=x"));
    await guess("COLOUR=turquoise");
    expect(text(".env")).toBe("COLOUR=turquoise!\n");
  });

  test("will not unmask a secret by renaming it", async () => {
    const { call, text } = await files({ f: CONFIG });
    const seen = person();
    const result = await call("edit_file", { path: "f", old: "password:", new: "colour:" }, seen);
    expect(result.text).toContain("no longer be masked");
    expect(seen.preview).not.toContain("hunter2");
    expect(text("f")).toBe(CONFIG);
  });

  test("asks about a credential file whether or not the text is there, and shows no value", async () => {
    const { call, text } = await files({ ".env": "COLOUR=turquoise\nLEVEL=info\n" });
    const edit = (old, options) => call("edit_file", { path: ".env", old, new: "LEVEL=debug" }, options);
    for (const old of ["COLOUR=t", "COLOUR=x"]) expect((await edit(old)).status).toBe("pending");
    const seen = person();
    const result = await edit("LEVEL=info", seen);
    expect(seen.preview + result.text).not.toMatch(/turquoise|info/);
    expect(seen.preview).toContain("+LEVEL=debug");
    expect(text(".env")).toBe("COLOUR=turquoise\nLEVEL=debug\n");
  });

  test("leaves a file that changed after its preview", async () => {
    const { call, text, write } = await files({ f: "a" });
    await call("edit_file", { path: "f", old: "a", new: "b" }, person({ meanwhile: () => write("f", "ac") }));
    expect(text("f")).toBe("ac");
  });
});
