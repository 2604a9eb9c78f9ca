import { linkSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { approve, sandbox } from "../support/sandbox.ts";
import { run } from "./components/process.ts";

test.each(["alone", "hard-linked"])("a full disk leaves a file that is %s as it was", async (kind) => {
  const { cwd, write, runtime } = sandbox();
  await run(["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", cwd]);
  onTestFinished(() => run(["umount", "--lazy", cwd]));
  const file = write("app.conf", "workers = 2\n");
  if (kind === "hard-linked") linkSync(file, join(cwd, "twin"));
  const names = readdirSync(cwd);

  const result = await (await runtime()).call("write_file", { path: file, content: "x\n".repeat(50_000) }, approve);
  expect(readFileSync(file, "utf8")).toBe("workers = 2\n");
  expect(result.text).toContain("the disk is full");
  expect(readdirSync(cwd)).toEqual(names);
});
