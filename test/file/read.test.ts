import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MASK } from "../../src/output/redact/mask.ts";
import { approve, sandbox } from "../support/sandbox.ts";

async function reading(content, name = "file.txt") {
  const box = sandbox();
  box.write(name, content);
  const runtime = await box.runtime();
  return { ...box, read: (args = {}, options = {}) => runtime.call("read_file", { path: name, ...args }, options) };
}

/** Follows the notes from page to page, as a model would. */
async function allPages(read) {
  let [whole, args] = ["", {}];
  for (;;) {
    const { text } = await read(args);
    expect(text.length).toBeLessThanOrEqual(10_000);
    const note = /(?:\n(Part of line)|Lines \d+-\d+) .*start=(\d+)(?: column=(\d+))?\.$/.exec(text);
    if (!note) return whole + text;
    whole += text.slice(0, note.index);
    args = { start: note[2], column: note[3] };
  }
}

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

test("gives a file verbatim", async () => {
  const content = "\ufeffa\r\n\r\n\x1b[31mb\t é 漢 😀";
  const result = await (await reading(content)).read();
  expect(result).toMatchObject({ status: "ok", risk: "safe", text: content });
  expect(result.data).toEqual({ content, size: Buffer.byteLength(content) });
});

test("its pages add up to the file, through long lines too", async () => {
  const content = `${numbered(3_000)}${"x😀".repeat(9_000)}\nend`;
  const { read } = await reading(content);
  expect(await allPages(read)).toBe(content);
  expect((await read()).data.content).toBe(content);
});

test("reads ranges, and the end, of a file larger than its bounds", async () => {
  const { read } = await reading(numbered(400_000));
  expect((await read({ start: 350_000, end: 350_001 })).text).toBe("line 350000\nline 350001\n");
  expect((await read({ start: -2 })).text).toBe("line 399999\nline 400000\nFrom line 399999.");
  expect((await read({ start: 500_000 })).text).toBe("The file ends before that.");
  expect((await read({ start: 5, end: 4 })).text).toContain("end 4 is before start 5");
  expect((await read()).data.truncated).toBe(true);
});

test("pages far into one huge line", async () => {
  const { read } = await reading(`${"ab ".repeat(1_000_000)}password=hunter2hunter2 tail\nnext\n`);
  expect((await read({ column: 2_999_998 })).text).toMatch(/^ab password=\[REDACTED:opsbelt\].*\nnext\n$/);
});

test("masks a key and a Secret that start before the page", async () => {
  const pem = { format: "pem", type: "pkcs8" };
  const key = generateKeyPairSync("ec", { namedCurve: "P-521" }).privateKey.export(pem);
  const { read } = await reading(
    `${numbered(50_000)}${key}kind: Secret\nstringData:\n  first: one\n  second: plainword\n`,
  );
  const { text, data } = await read({ start: 50_003 });
  for (const line of key.split("\n").slice(2, -2)) expect(text + data.content).not.toContain(line);
  expect((await read({ start: -1 })).text).toContain(`second: ${MASK}`);
});

test("a credential file asks, also through a link, and shows no value", async () => {
  const { read, cwd } = await reading("COLOUR=turquoise\n", ".env");
  symlinkSync(".env", join(cwd, "notes.txt"));
  expect((await read({ path: "notes.txt" })).status).toBe("pending");
  const { text, data } = await read({}, approve);
  expect(text).toContain(`COLOUR=${MASK}`);
  expect(data.content).toBe(`COLOUR=${MASK}\n`);
});

test("decodes other encodings, but never in a way that gets past the masks", async () => {
  const latin = await reading(Buffer.from("caf\xe9\npassword=hunter2hunter2\n", "latin1"));
  expect((await latin.read()).text).toContain("Some bytes are not utf-8");
  expect((await latin.read({ encoding: "Latin1" })).text).toBe(`café\npassword=${MASK}\n`);
  for (const encoding of ["utf-16le", "base64"]) expect((await latin.read({ encoding })).fault).toBe("invalid");

  const marked = await reading(Buffer.from("\ufeffpassword=hunter2hunter2\n", "utf16le"));
  expect((await marked.read({ encoding: "latin1" })).text).toBe(`password=${MASK}\n`);
  const bare = await reading(Buffer.from("password=hunter2hunter2\n", "utf16le"));
  expect((await bare.read({ encoding: "latin1" })).text).toContain("looks like utf-16le");
  expect((await bare.read({ encoding: "utf-16le" })).text).toBe(`password=${MASK}\n`);
});

test.each([
  ["UTF-32", Buffer.from([..."\ufeffpassword=hunter2hunter2\n"].join("\0"), "utf16le"), {}],
  [
    "UTF-16 after UTF-8",
    Buffer.from(`${numbered(2_000)}${[..."password=hunter2hunter2\n"].join("\0")}`),
    { start: -1 },
  ],
  ["UTF-8 after UTF-16", Buffer.from("\xff\xfea\0\n\0password=hunter2hunter2\n", "latin1"), {}],
  ["UTF-8 read as GBK", "# 注password=hunter2hunter2\n", { encoding: "gbk" }],
])("no secret gets out of %s", async (_name, content, args) => {
  const { text, data } = await (await reading(content)).read(args);
  const shown = text + (data?.content ?? "");
  expect(shown.replaceAll("\0", "") + Buffer.from(shown, "utf16le").toString("latin1")).not.toContain("hunter2");
});

test("reads East Asian text, whose bytes can look like ASCII", async () => {
  const kana = "あいうえおかきくけこさしすせそたちつてと\n";
  expect((await (await reading(Buffer.from(`\ufeff${kana}`, "utf16le"))).read()).text).toBe(kana);
  const gbk = await reading(Buffer.from("d6d0cec40a", "hex"));
  expect((await gbk.read({ encoding: "gbk" })).text).toBe("中文\n");
});

test("says what a path is when it is not text", async () => {
  const { read, cwd, write } = await reading(Buffer.from([0x7f, 0x45, 0, 1]));
  execFileSync("mkfifo", [join(cwd, "pipe")]);
  symlinkSync("loop", join(cwd, "loop"));
  write("empty", "");
  for (const [path, said] of Object.entries({
    "file.txt": "is a binary file",
    "/dev/zero": "is a device, pipe or socket",
    pipe: "is a device, pipe or socket",
    ".": "is a folder. Use list_directory",
    absent: "does not exist",
    loop: "links form a loop",
    empty: "The file is empty.",
  })) {
    expect((await read({ path })).text).toContain(said);
  }
});
