import { execFile, spawn } from "node:child_process";
import { chmodSync, closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../src/core/errors.ts";
import type { Env } from "../../../src/core/process.ts";
import { labName } from "./lab.ts";

export interface Component {
  stop(): Promise<void>;
}

export interface Daemon extends Component {
  pid: number;
  /** Everything it has printed. */
  log(): string;
  /** Waits for `probe`, and fails with the end of the log if the daemon exits or never gets ready. */
  ready(probe: () => unknown): Promise<void>;
}

/** File contents by path. Text that starts with `#!` is made executable. */
export type Files = Record<string, string | Uint8Array>;

/** A new folder in the lab's memory, with a path short enough for sockets. */
export function scratch(name: string): string {
  labName();
  const folder = mkdtempSync(`/run/lab/${name}-`);
  chmodSync(folder, 0o755);
  return folder;
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: typeof content === "string" && content.startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** Runs a program to its end and gives its stdout. A non-zero exit throws, with both streams. */
export function run(
  [program = "", ...args]: string[],
  { env, cwd, input, inheritEnv = true }: { env?: Env; cwd?: string; input?: string; inheritEnv?: boolean } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env: inheritEnv ? { ...process.env, ...env } : env, cwd, maxBuffer: 2 ** 28 };
    const child = execFile(program, args, options, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`.trim())) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Calls `probe` until it gives something other than `false` or `undefined` without throwing. */
export async function waitFor<Value>(
  what: string,
  probe: () => Value | Promise<Value>,
  { seconds = 120, giveUp = (): boolean => false } = {},
): Promise<Exclude<Value, false | undefined>> {
  const end = Date.now() + seconds * 1000;
  let last = "";
  for (let pause = 10; Date.now() < end && !giveUp(); pause = Math.min(pause * 1.5, 500)) {
    try {
      const value = await probe();
      if (value !== false && value !== undefined) return value as Exclude<Value, false | undefined>;
    } catch (error) {
      last = messageOf(error);
    }
    await sleep(pause);
  }
  throw new Error(`Gave up waiting for ${what}. ${last}`);
}

/** Starts a server in a process group of its own. `stop` kills the group, unless a gentler signal is named. */
export function startDaemon(
  [program = "", ...args]: string[],
  { env, cwd, signal = "SIGKILL" }: { env?: Env; cwd?: string; signal?: NodeJS.Signals } = {},
): Daemon {
  const logFile = join(scratch("log"), basename(program));
  const output = openSync(logFile, "a");
  const stdio = ["ignore" as const, output, output];
  const child = spawn(program, args, { env: { ...process.env, ...env }, cwd, detached: true, stdio });
  closeSync(output);
  const { pid } = child;
  if (pid === undefined) throw new Error(`Could not start ${program}.`);
  let running = true;
  const exited = new Promise((resolve) => child.on("exit", resolve)).then(() => {
    running = false;
  });
  const log = (): string => readFileSync(logFile, "utf8");
  return {
    pid,
    log,
    async ready(probe) {
      await waitFor(program, probe, { giveUp: () => !running }).catch((error) => {
        throw new Error(`${messageOf(error)}\nThe end of its log:\n${log().slice(-4000)}`);
      });
    },
    async stop() {
      if (running) process.kill(signal === "SIGKILL" ? -pid : pid, signal);
      await exited;
    },
  };
}

const handedOut = new Set<number>();

export async function freePort(): Promise<number> {
  // Below the kernel's own range, so that no outgoing connection takes the port while its server is down.
  const port = 20_000 + Math.floor(Math.random() * 12_000);
  if (handedOut.has(port)) return freePort();
  handedOut.add(port);
  const server = createServer();
  return new Promise((resolve) => {
    server.on("error", () => resolve(freePort()));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(port)));
  });
}

/** The body of a successful HTTP answer. Any other status throws. */
export async function request(url: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url, init);
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body.slice(0, 1000)}`);
  return body;
}
