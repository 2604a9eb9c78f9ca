import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import type { Env } from "../../core/process.ts";

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const KEPT_STDERR = 16_000;
const GRACE_MS = 500;

/**
 * A stdio server in a process group of its own. With the SDK's transport, Ctrl-C at the terminal would kill it, a
 * wrapper's children would outlive it, and it would get variables from `process.env`.
 */
export class ServerProcess implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The last whole lines that it logged. Raw. */
  log = "";
  readonly #launch: { argv: string[]; cwd: string; env: Env };
  #child: ChildProcessWithoutNullStreams | undefined;
  #exited: Promise<unknown> | undefined;

  constructor(launch: { argv: string[]; cwd: string; env: Env }) {
    this.#launch = launch;
  }

  async start(): Promise<void> {
    const {
      argv: [program = "", ...args],
      cwd,
      env,
    } = this.#launch;
    const child = spawn(program, args, { cwd, env, detached: true });
    await once(child, "spawn");
    this.#child = child;
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
    child.stdout.on("data", (chunk) => this.#receive(buffer, chunk));
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log += text;
      if (this.log.length > KEPT_STDERR) this.log = this.log.slice(-KEPT_STDERR).replace(/^.*/, "");
    });
    child.stdin.on("error", (error) => this.onerror?.(error));
    this.#exited = once(child, "exit").then(() => this.#signal("SIGKILL"));
    child.once("close", () => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#child?.stdin.end();
    const timers = (["SIGTERM", "SIGKILL"] as const).map((name, step) =>
      setTimeout(() => this.#signal(name), GRACE_MS * 4 ** step),
    );
    await this.#exited;
    for (const timer of timers) clearTimeout(timer);
    this.#child?.stdout.destroy();
    this.#child?.stderr.destroy();
  }

  #receive(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      this.log += `\nIt sent a message of over ${MAX_MESSAGE_BYTES / 1024 / 1024} MB.`;
      void this.close();
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }

  #signal(name: NodeJS.Signals): void {
    try {
      if (this.#child?.pid) process.kill(-this.#child.pid, name);
    } catch {
      // The group is gone already.
    }
  }
}
