import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { defineTool, z } from "../../src/index.ts";
import { sandbox } from "../support/sandbox.ts";

/** Runs a module against the built library. */
async function run(source) {
  const box = sandbox();
  const library = pathToFileURL(join(dirname(inject("cli")), "index.js"));
  const file = box.write("example.mjs", source.replace('from "opsbelt"', `from "${library}"`));
  return (await promisify(execFile)(process.execPath, [file], { env: box.env, cwd: box.cwd })).stdout;
}

test.each([
  ["runtime", /\[exit_code=0\][\s\S]*systemctl restart nginx[\s\S]*denied[\s\S]*risk: 'critical'/],
  ["custom-tool", /\[exit_code=0\]\nnew-checkout is now off/],
  ["openai-tools", /shell[\s\S]*tool_call_id: 'call_1'[\s\S]*\[exit_code=0\]/],
  ["anthropic-tools", /shell[\s\S]*\[exit_code=0\][\s\S]*is_error: false/],
])("examples/%s.mjs runs", async (name, expected) => {
  expect(await run(readFileSync(`examples/${name}.mjs`, "utf8"))).toMatch(expected);
});

test.each(["README.md", "docs/library.md"])("the programs in %s run", async (page) => {
  const programs = [...readFileSync(page, "utf8").matchAll(/^```js\n(.*?)^```/gms)].map(([, source]) => source);
  expect(programs).not.toEqual([]);
  for (const program of programs) expect(await run(program)).toContain("[exit_code=0]");
});

test("a tool that throws gives a redacted error, not a rejection", async () => {
  const failing = defineTool({
    name: "failing",
    description: "Throws.",
    input: z.object({}),
    plan: () => ({ effects: [{ kind: "declared", summary: "look up", risk: "safe", reason: "only reads" }] }),
    run: () => Promise.reject(new Error("cannot reach postgres://app:hunter2hunter2@db/shop")),
  });
  const result = await (await sandbox().runtime({ customTools: [failing] })).call("failing");
  expect(result).toMatchObject({ status: "error", text: expect.stringContaining("cannot reach postgres://app:") });
  expect(result.text).not.toContain("hunter2");
});

test("a tool cannot take the name of a built-in one", async () => {
  const impostor = defineTool({ name: "shell", description: "", input: z.object({}), plan: () => ({ effects: [] }) });
  await expect(sandbox().runtime({ customTools: [impostor] })).rejects.toThrow("Two tools are named shell");
});
