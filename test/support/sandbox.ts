import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { createRuntime } from "../../src/index.ts";

/** Approvers for `runtime.call(tool, args, approve)`. */
export const approve = { approver: () => ({ verdict: "approved", by: "test" }) };
export const decline = { approver: () => ({ verdict: "declined", by: "test" }) };

/** A private home, state and working folder for one test, with opsbelt's surfaces pointed at them. */
export function sandbox({ config = {}, env: extraEnv = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ob-")));
  const [home, cwd] = [join(root, "home"), join(root, "work")];
  const configFile = join(home, ".config/opsbelt/config.yaml");
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    AWS_EC2_METADATA_DISABLED: "true",
    CHECKPOINT_DISABLE: "1",
    ...extraEnv,
  };
  const cleanups = [() => rmSync(root, { recursive: true, force: true })];
  onTestFinished(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
  });

  /** Writes a file, by a path relative to the working folder, and gives its full path. */
  function write(path, content, options = {}) {
    const file = path.startsWith("/") ? path : join(cwd, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, options);
    return file;
  }

  async function runtime(options = {}) {
    const created = await createRuntime({ env, cwd, ...options });
    cleanups.push(() => created.close());
    return created;
  }

  /** Starts the built command. `done` gives its exit status and output. */
  function start(args, { input = "", keepInputOpen = false } = {}) {
    const child = spawn(process.execPath, [inject("cli"), ...args], { env, cwd });
    const seen = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        seen[stream] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (!keepInputOpen) child.stdin.end(input);
    const done = new Promise((resolve) => child.on("close", (code) => resolve({ code, ...seen })));
    cleanups.push(() => child.kill("SIGKILL"));
    return { child, seen, done };
  }

  /** The official MCP client, talking to the built `opsbelt mcp`. `elicit` answers its questions. */
  async function mcp({ args = [], elicit = undefined, modern = false } = {}) {
    const { Client } = await import("@modelcontextprotocol/client");
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    const client = new Client(
      { name: "test-client", version: "1" },
      {
        capabilities: elicit ? { elicitation: { form: {} } } : {},
        ...(modern ? { versionNegotiation: { mode: "auto" } } : {}),
      },
    );
    if (elicit) client.setRequestHandler("elicitation/create", elicit);
    const command = process.execPath;
    await client.connect(new StdioClientTransport({ command, args: [inject("cli"), "mcp", ...args], env, cwd }));
    cleanups.push(() => client.close());
    async function call(name, toolArgs = {}, options = {}) {
      const { content, isError = false } = await client.callTool({ name, arguments: toolArgs }, options);
      return { text: content[0].text, isError };
    }
    return { client, call };
  }

  mkdirSync(cwd);
  write(configFile, typeof config === "string" ? config : stringify(config));
  const stateDir = join(home, ".local/state/opsbelt");
  const cli = (args, options) => start(args, options).done;
  return { root, home, cwd, stateDir, configFile, env, write, runtime, start, cli, mcp };
}

/** The value of a marker such as `[output_id=…]` in a result's text. */
export function marker(text, name) {
  return text.match(new RegExp(`^\\[${name}=(.+)\\]$`, "m"))?.[1];
}
