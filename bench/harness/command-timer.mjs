// Times commands in a small process of its own: through the library if given its path, else with a bare spawn.
// Plain JavaScript, because a TypeScript loader would grow the process, and `spawn` slows as its parent grows.
import { spawn } from "node:child_process";

const [library] = process.argv.slice(2);
const runtime = library && (await (await import(library)).createRuntime());

function bareSpawn(command) {
  return new Promise((resolve) => {
    let text = "";
    const child = spawn("sh", ["-c", command], { stdio: ["ignore", "pipe", "pipe"] });
    child.stdout.on("data", (chunk) => {
      text += chunk;
    });
    child.on("close", () => resolve({ text }));
  });
}

process.on("message", async (command) => {
  const start = performance.now();
  const { text } = await (runtime ? runtime.call("shell", { command }) : bareSpawn(command));
  process.send({ ms: performance.now() - start, text });
});
process.on("disconnect", () => runtime?.close());
