import { mkdtempSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { MASK } from "../../src/output/redact/mask.ts";
import { OutputStore } from "../../src/output/store/store.ts";
import { linesOf, seeded } from "./logs.ts";
import { captureIn } from "./samples.ts";

let folder = "";
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "ob-"));
  return () => rmSync(folder, { recursive: true });
});

const numbers = (count, from = 1) => linesOf(count, (n) => `line ${n + from}`);

function captured(chunk, options = {}, limits = {}) {
  const { capture, store } = captureIn(folder, options, limits);
  capture.write("stdout", chunk);
  return { ...capture.finish(10_000), store };
}

describe("a capture", () => {
  test("passes short output unchanged, labels stderr and touches no disk", () => {
    const { capture } = captureIn(folder);
    capture.write("stderr", "bad\n");
    capture.write("stdout", "a\r\n\tb");
    const fitted = capture.finish(100);
    expect(fitted).toEqual({
      text: "a\r\n\tb\n[stderr]\nbad\n",
      stdout: "a\r\n\tb",
      stderr: "bad\n",
      truncated: false,
    });
    expect(capture.finish(5)).toBe(fitted);
    expect(readdirSync(folder)).toEqual([]);
  });

  test("strips colour and redraws, before it looks for secrets", () => {
    const raw = "\x1b[1;31mpass\x1b[0mword=abc\n 10%\r 50%\r100%\nfailed once\r 7%\r 9%\n\x1b]0;title\x07x\by";
    expect(captured(raw).text).toBe(`password=${MASK}\n100%\nfailed once\n 9%\ny`);
  });

  test("keeps every line of a log whose lines end in carriage returns", () => {
    expect(captured("2026-03-01 up\rdetail\r2026-03-01 down\r").text).toBe("2026-03-01 up\ndetail\n2026-03-01 down");
  });

  test("keeps a verbatim text as it is", () => {
    const raw = "\ufeff\x1b[1ma\r\nb\rc\0\r";
    expect(captured(Buffer.from(raw), { verbatim: true }).text).toBe(raw);
  });

  test("says when output is binary, and keeps the text that follows it", () => {
    const random = seeded(1);
    const bytes = Buffer.from(Array.from({ length: 9_000 }, () => random() * 256));
    const { text } = captured(Buffer.concat([bytes, Buffer.from("\ntar: write error\n")]));
    expect(text).toMatch(/^tar: write error\nBinary data in stdout \(9018 bytes/);
  });

  test("flags bytes that are not UTF-8, and reads NUL as a separator", () => {
    expect(captured(Buffer.from("caf\xe9\n", "latin1")).text).toMatch(/^caf\ufffd\nSome bytes in stdout are not UTF-8/);
    expect(captured("A=1\0DB_PASSWORD=x\0B=2\0").text).toBe(`A=1\nDB_PASSWORD=${MASK}\nB=2\n`);
  });

  test("gives the same digest for any chunking, also through the middle of a character", async () => {
    const trace = "错误: 连接超时\njava.io.IOException: x\n\tat a.B.c(B.java:1)\n";
    const bytes = Buffer.from(linesOf(1_500, (n) => (n % 300 === 99 ? trace : `\x1b[2m处理请求 ${n}\x1b[0m`)));
    const whole = captured(bytes).text;
    expect(whole).toContain("×5 错误: 连接超时\njava.io");
    const property = fc.property(fc.integer({ min: 1, max: 300 }), (size) => {
      const { capture } = captureIn(folder);
      for (let at = 0; at < bytes.length; at += size) capture.write("stdout", bytes.subarray(at, at + size));
      expect(capture.finish(10_000).text).toBe(whole);
    });
    await fc.assert(property, { seed: 4, numRuns: 15 });
  });

  test("numbers both streams' lines as they are stored", async () => {
    const { capture, store } = captureIn(folder);
    capture.write("stdout", numbers(40_000));
    capture.write("stderr", "short warning\n");
    capture.write("stdout", `ERROR in the middle\n${numbers(90_000)}`);
    const { text, outputId, truncated, stdout } = capture.finish(10_000);
    expect(text).toMatch(/^L40002 ERROR in the middle$.*\[stderr\]\nshort warning\n$/ms);
    expect((await store.read(outputId, { grep: "middle" })).text).toContain("40002: ERROR in the middle");
    expect([truncated, stdout.length]).toEqual([true, 1_000_000]);
  });

  test("shows no line as progress before it is known to be harmless", () => {
    const { capture } = captureIn(folder);
    capture.write("stdout", "password: |\r\n  hunter2\r");
    expect(capture.lastLine()).toBe("password: |");
  });

  test("gives each line to one take, never half a secret, and can be read meanwhile", async () => {
    const { capture, store } = captureIn(folder);
    capture.write("stdout", "one\npassword=ab");
    expect([capture.take(2_000), capture.lastLine()]).toEqual([{ text: "one\n" }, "one"]);
    capture.write("stdout", `cd\n${numbers(5_000)} 40%\r 50%\r 6`);
    const { text, outputId } = capture.take(2_000);
    expect(text).toContain("Digest of 5001 lines");
    expect(capture.lastLine()).toBe("50%");
    expect((await store.read(outputId, { end: 2 })).text).toBe(`Lines 1-2 of 5002\n1: one\n2: password=${MASK}`);
    capture.write("stdout", "0%\rdone\n");
    expect(capture.finish(2_000)).toMatchObject({ text: "done\n", outputId });
  });
});

describe("the store", () => {
  test("pages through every line exactly once", async () => {
    const { store, outputId } = captured(numbers(3_000));
    const seen = [];
    for (let start = 1; start;) {
      const page = await store.read(outputId, { start });
      seen.push(...page.text.match(/(?<=^\d+: ).*/gm));
      start = page.next;
    }
    expect(`${seen.join("\n")}\n`).toBe(numbers(3_000));
  });

  test("pages and searches within one long line", async () => {
    const line = numbers(30_000).replaceAll("\n", ",");
    const { store, outputId } = captured(line);
    let seen = "";
    for (let column = 1; column;) {
      const page = await store.read(outputId, { column, budget: 60_000 });
      seen += page.text.split("\n")[1].replace(/^1[^:]*: /, "");
      column = page.nextColumn;
    }
    expect(seen === line).toBe(true);
    const acrossRows = line.slice(99_990, 100_010);
    expect((await store.read(outputId, { grep: acrossRows })).text).toContain(acrossRows);
  });

  test("greps with context, from the end, and for text that is no pattern", async () => {
    const { store, outputId } = captured(`${numbers(3_000)}call(\n`);
    const read = async (options) => (await store.read(outputId, options)).text;
    expect(await read({ grep: "LINE (7|2000)$", context: 1 })).toBe(
      "Matching lines: 2 in 3001 lines\n6- line 6\n7: line 7\n8- line 8\n--\n1999- line 1999\n2000: line 2000\n2001- line 2001",
    );
    expect(await read({ start: -1 })).toBe("Lines 3001-3001 of 3001\n3001: call(");
    expect(await read({ grep: "call(" })).toMatch(/plain text.*\n3001: call\($/);
    await expect(read({ start: 4_000 })).rejects.toThrow("lines 1 to 3001");
  });

  test("stops a pathological pattern", async () => {
    const { store, outputId } = captured(`${"a".repeat(60)}!\n`.repeat(500));
    await expect(store.read(outputId, { grep: "(a+)+$" })).rejects.toThrow("takes too long");
  });

  test("keeps both ends past its cap, and says so", async () => {
    const { store, outputId } = captured(numbers(60_000), {}, { headBytes: 1_000, tailBytes: 1_000 });
    const { text } = await store.read(outputId, { grep: "^line (1|30000|60000)$" });
    expect(text).toMatch(/\n1: line 1\n60000: line 60000\nThe output was too large/);
  });

  test("is private, and finds nothing for another owner, a path or an old output", async () => {
    const { outputId } = captured(numbers(3_000));
    const outputs = join(folder, "outputs");
    const store = new OutputStore(outputs);
    const files = readdirSync(outputs).map((name) => join(outputs, name));
    expect([outputs, ...files].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
    expect((await store.read(outputId, { owner: "me" })).totalLines).toBe(3_000);
    await expect(store.read(outputId, { owner: "other" })).rejects.toThrow("not found");
    await expect(store.read(`../outputs/${outputId}`)).rejects.toThrow("not found");
    for (const file of files) utimesSync(file, 1_000, 1_000);
    await expect(store.read(outputId)).rejects.toThrow("not found");
    store.save("me", "new");
    expect(readdirSync(outputs).join()).not.toContain(outputId);
  });

  test("stays within its size", () => {
    const store = new OutputStore(folder, { totalBytes: 35_000 });
    for (let n = 0; n < 10; n++) store.save("me", "x".repeat(10_000));
    expect(readdirSync(folder)).toHaveLength(6);
  });
});
