import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const REQUESTS = [
  {
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "build", version: "1" } },
  },
  { method: "tools/list" },
  { method: "tools/call", params: { name: "shell", arguments: { command: "ls -l | grep -c config" } } },
];

/** Takes the built command through a short MCP session in a scratch home, and saves the bytecode that V8 made for it. */
export async function saveBytecode(command: string): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "opsbelt-bytecode-"));
  writeFileSync(join(home, "config.yaml"), "mode: readonly\nssh:\n  hosts: { a: { user: b } }\n");
  writeFileSync(
    join(home, "session.mjs"),
    `import { writeFileSync } from "node:fs";
     import { chunks } from "${pathToFileURL(command)}";
     process.on("exit", () => chunks.forEach(({ script }, path) => writeFileSync(path + ".v8", script.createCachedData())));`,
  );
  const child = spawn(process.execPath, ["session.mjs", "mcp", "--config", "config.yaml"], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(child, "close");
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  for (const [id, request] of REQUESTS.entries()) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`);
    if ((await replies.next()).done) break;
  }
  child.stdin.end();
  const [code] = await ended;
  rmSync(home, { recursive: true });
  if (code !== 0) throw new Error(`The built command exited with ${code}.`);
}
