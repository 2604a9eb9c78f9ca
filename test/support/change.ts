import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A harmless command that needs approval, and a count of the times that it has run. */
export function harmlessChange(box) {
  box.write("change.sh", "#!/bin/sh\necho ran >> runs\necho changed\n", { mode: 0o755 });
  const log = join(box.cwd, "runs");
  return {
    args: { command: "./change.sh" },
    runs: () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").length - 1 : 0),
  };
}
