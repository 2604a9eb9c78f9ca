import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { marker, sandbox } from "../support/sandbox.ts";

// Only the store writes buffers to an open descriptor, so this is a disk that fills up after the call was audited.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const writeFileSync = (file, data, ...rest) =>
    fs.writeFileSync(typeof file === "number" && Buffer.isBuffer(data) ? "/dev/full" : file, data, ...rest);
  return { ...fs, writeFileSync };
});

test.runIf(process.platform === "linux")("a full disk costs the handle, not the result", async () => {
  const box = sandbox();
  const { text, exit_code } = await (await box.runtime()).call("shell", { command: "seq 90000; echo FATAL" });
  expect(text).toMatch(/^FATAL\nWhat was left out could not be stored: .* is on a full disk \(ENOSPC\)/m);
  expect([exit_code, marker(text, "output_id")]).toEqual([0, undefined]);
  expect(readdirSync(join(box.stateDir, "outputs"))).toEqual([]);
});
