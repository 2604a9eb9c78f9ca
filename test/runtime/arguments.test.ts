import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defineTool, z } from "../../src/index.ts";
import { sandbox } from "../support/sandbox.ts";

const echo = defineTool({
  name: "echo",
  description: "Gives its arguments back.",
  input: z.object({
    text: z.string().optional(),
    count: z.int().optional(),
    all: z.boolean().optional(),
    ids: z.array(z.int()).optional(),
    tags: z.array(z.string()).optional(),
    labels: z.record(z.string(), z.string()).optional(),
    order: z.enum(["asc", "desc"]).optional(),
  }),
  plan: (detail) => ({ effects: [], detail }),
  run: ({ detail }) => ({ text: "", data: detail }),
});
const call = async (tool, args) => (await sandbox().runtime({ customTools: [echo] })).call(tool, args);

test.each([
  [
    { text: 5, count: "12", all: "True" },
    { text: "5", count: 12, all: true },
  ],
  [
    { ids: '[1, "2"]', tags: "a", labels: '{"a":"b"}' },
    { ids: [1, 2], tags: ["a"], labels: { a: "b" } },
  ],
  [{ order: "DESC", text: null, wait_for_previous: true }, { order: "desc" }],
  ['{"count": 1}', { count: 1 }],
  [undefined, {}],
])("converts %j", async (given, expected) => {
  expect((await call("echo", given)).data).toEqual(expected);
});

test.each([
  [{ count: "many" }, "count must be a number"],
  [{ count: "" }, "count must be a number"],
  [{ all: "maybe" }, "all must be true or false"],
  [{ text: ["a"] }, "text must be text"],
  [{ order: "up" }, "order must be one of: asc, desc"],
  [["a"], "one JSON object"],
])("refuses %j", async (given, message) => {
  const result = await call("echo", given);
  expect(result).toMatchObject({ status: "error", fault: "invalid" });
  expect(result.text).toContain(message);
  expect(result.text).toContain("Valid arguments: text, count");
});

test("an unknown argument names the valid ones, and nothing runs", async () => {
  const box = sandbox();
  const result = await (await box.runtime()).call("shell", { command: "touch x", timout: 5 });
  expect(result.text).toContain(
    'unknown argument "timout". Did you mean "timeout"? Valid arguments: command, timeout, cwd.',
  );
  expect(existsSync(join(box.cwd, "x"))).toBe(false);
});

test("a missing argument is named", async () => {
  expect((await call("shell", {})).text).toContain("command is required");
});

test("an unknown tool gets the nearest name, and one that is off gets the way to turn it on", async () => {
  expect((await call("shel", {})).text).toContain('Did you mean "shell"?');
  expect((await call("git_status", {})).text).toContain("adding git to toolsets");
});
