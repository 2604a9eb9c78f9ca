import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { FrameReader } from "../../src/exec/ssh/lane/framing.ts";
import { assignment } from "../../src/exec/ssh/lane/words.ts";

const TOKEN = "5f0c1a7e9b3d2468ace01357";
const MARKER = `\x1e${TOKEN}`;
const seed = 20_240_607;

const lookAlike = fc.oneof(
  fc.nat(MARKER.length - 1).map((length) => MARKER.slice(0, length)),
  fc.constantFrom(`${TOKEN}exit 0\n`, `${MARKER.slice(0, -1)}Xexit 0\n`, "\x1e\x1e", "\n", "\r\n"),
);
const output = fc
  .array(
    fc.oneof(
      fc.uint8Array({ maxLength: 80 }).map(Buffer.from),
      lookAlike.map((text) => Buffer.from(text)),
    ),
  )
  .map((pieces) => Buffer.concat(pieces).toString("latin1"))
  .filter((text) => !text.includes(MARKER));
const commands = fc.array(
  fc.tuple(
    output,
    fc.nat(255).map((code) => `exit ${code}`),
  ),
  { minLength: 1 },
);

function read(chunks) {
  const seen = [];
  let pending = "";
  const reader = new FrameReader(TOKEN, {
    output(bytes) {
      pending += bytes.toString("latin1");
    },
    frame(text) {
      seen.push([pending, text]);
      pending = "";
    },
  });
  for (const chunk of chunks) reader.push(Buffer.from(chunk, "latin1"));
  return { seen, pending };
}

test("any output, cut into any chunks, comes back whole and with its own frame", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 70 }), { minLength: 1 });
  const property = fc.property(commands, sizes, (sent, cuts) => {
    const stream = sent.map(([bytes, frame]) => `${bytes}${MARKER}${frame}\n`).join("");
    const chunks = [];
    for (let at = 0; at < stream.length; at += chunks.at(-1).length) {
      chunks.push(stream.slice(at, at + cuts[chunks.length % cuts.length]));
    }
    expect(read(chunks)).toEqual({ seen: sent, pending: "" });
  });
  await fc.assert(property, { seed, numRuns: 300 });
});

test("only what could be the start of a marker is held back", async () => {
  const property = fc.property(output, (bytes) => {
    const { seen, pending } = read([bytes]);
    expect(seen).toEqual([]);
    expect(bytes.startsWith(pending) && MARKER.startsWith(bytes.slice(pending.length))).toBe(true);
  });
  await fc.assert(property, { seed, numRuns: 300 });
});

test.each(["sh", "bash"])("any text reaches %s unchanged, on one line of ASCII", async (shell) => {
  const awkward = fc.constantFrom("'", "\\", "\n", "%s", "$(x)", "`", "\\0", "-", "7", " ", "\r", "\x01", "\u0081");
  const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 2 })) });
  const texts = (await fc.sample(text, { seed, numRuns: 150 })).map((sample) => sample.replaceAll("\0", ""));
  const input = texts.map((sample) => `${assignment("v", sample)}\n`).join("");
  expect(input).toMatch(/^([ -~]+\n){150}$/);
  const script = `while read -r line; do eval "$line"; printf '%s\\0' "$v"; done`;
  expect(execFileSync(shell, ["-c", script], { input, encoding: "utf8" }).split("\0")).toEqual([...texts, ""]);
});
