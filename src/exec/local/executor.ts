import { type ChildProcess, spawn } from "node:child_process";
import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import type { Settings } from "../../config/settings.ts";
import { codeOf, messageOf, OpsbeltError } from "../../core/errors.ts";
import type { ArgvEffect, ScriptEffect } from "../../core/plan.ts";
import type { Ending, Env, OutputSink, RunOptions, StreamName } from "../../core/process.ts";
import type { ShellKind } from "../../core/verdict.ts";
import { INSIDE_CALL, QUIET_ENV } from "../quiet-env.ts";
import { BACKGROUND_NOTE, stopTree } from "../stop.ts";
import { ProcessTree } from "./process-tree.ts";
import { findProgram, missingProgram } from "./programs.ts";

export type LocalCommand = (ScriptEffect | ArgvEffect) & { cwd?: string | undefined };

const DRAIN_MS = 100;
const STREAMS: StreamName[] = ["stdout", "stderr"];
// Node gives children sockets, which cannot be opened by name. A command that names its streams gets real pipes.
const NAMES_A_STREAM = /\/dev\/(std(in|out|err)|fd\/[012])|\/proc\/self\/fd\/[012]/;
const THROUGH_PIPES = 'exec "$@" < <(command -p cat) > >(command -p cat) 2> >(command -p cat >&2)';

/** Runs commands on this machine, each in a session of its own, with no terminal. */
export class LocalExecutor {
  readonly #settings: Settings;
  readonly #env: Env;
  #shell: { kind: ShellKind; path: string } | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    const { BASH_ENV: _startUpFile, ...inherited } = settings.credentials.childEnv;
    this.#env = { ...inherited, ...QUIET_ENV, [INSIDE_CALL]: "1" };
  }

  get shell(): { kind: ShellKind; path: string } {
    if (!this.#shell) {
      const bash = findProgram(this.#settings, "bash") ?? ["/bin/bash"].find((path) => isPresent(path));
      this.#shell = bash ? { kind: "bash", path: bash } : { kind: "sh", path: "/bin/sh" };
    }
    return this.#shell;
  }

  /** Throws `OpsbeltError` when the command cannot be started. */
  async run(command: LocalCommand, options: RunOptions): Promise<Ending> {
    if (options.signal.aborted) return { kind: "stopped", certain: true };
    const cwd = command.cwd ?? this.#settings.cwd;
    try {
      const child = this.#spawn(command, cwd);
      return await watch(child, options, command.kind === "script" ? command.script : undefined);
    } catch (error) {
      throw error instanceof OpsbeltError ? error : startFailure(error, cwd);
    }
  }

  #spawn(command: LocalCommand, cwd: string): ChildProcess {
    const { stdin, env } = command.kind === "argv" ? command : { stdin: undefined, env: undefined };
    let argv = command.kind === "argv" ? this.#locate(command.argv) : this.#inShell(command.script);
    if (argv.some((word) => NAMES_A_STREAM.test(word)) && this.shell.kind === "bash") {
      argv = [...this.#inShell(THROUGH_PIPES), "bash", ...argv];
    }
    const child = spawn(argv[0] ?? "", argv.slice(1), {
      cwd,
      env: env ? { ...this.#env, ...env } : this.#env,
      detached: true,
      stdio: [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"],
    });
    // A program may end without reading its input; its exit code tells the rest.
    child.stdin?.on("error", () => {}).end(stdin);
    return child;
  }

  /** bash reads ~/.bashrc when it thinks that sshd started it, and what that defines has not been graded. */
  #inShell(script: string): string[] {
    return [this.shell.path, ...(this.shell.kind === "bash" ? ["--norc"] : []), "-c", "--", script];
  }

  #locate([name = "", ...args]: string[]): string[] {
    const path = findProgram(this.#settings, name);
    if (!path) throw missingProgram(this.#settings, name);
    return [path, ...args];
  }
}

function watch(child: ChildProcess, { sink, signal, change }: RunOptions, script: string | undefined): Promise<Ending> {
  return new Promise((resolve, reject) => {
    const output = forward(child, sink);
    const stop = async (leader: number): Promise<Ending> => {
      const tree = new ProcessTree(leader);
      const ending = await stopTree(tree, tree.members(), { change, script });
      await output.drained();
      return ending;
    };
    const onAbort = (): void => {
      child.off("exit", onExit);
      if (child.pid) resolve(stop(child.pid));
    };
    const onExit = async (code: number | null, killer: NodeJS.Signals | null): Promise<void> => {
      signal.removeEventListener("abort", onAbort);
      const notes = killer ? [`Ended by ${killer}.`] : [];
      if (!(await output.drained())) notes.push(BACKGROUND_NOTE);
      resolve({ kind: "exited", code: killer ? 128 + constants.signals[killer] : (code ?? 0), notes });
    };
    signal.addEventListener("abort", onAbort, { once: true });
    child.on("exit", onExit).on("error", reject);
  });
}

/** Copies output to the sink. `drained` gives false when something still holds the pipes after a short wait. */
function forward(child: ChildProcess, sink: OutputSink): { drained(): Promise<boolean> } {
  let open = STREAMS.length;
  let onEnd: (() => void) | undefined;
  for (const name of STREAMS) {
    child[name]?.on("data", (chunk: Buffer) => sink.write(name, chunk)).on("end", () => --open === 0 && onEnd?.());
  }
  const drained = (): Promise<boolean> =>
    new Promise((resolve) => {
      if (open === 0) return resolve(true);
      // The immediate lets a busy event loop read what is already in the pipes.
      const timer = setTimeout(() => setImmediate(giveUp), DRAIN_MS);
      onEnd = () => {
        clearTimeout(timer);
        resolve(true);
      };
      function giveUp(): void {
        // Still read, or the background process would block or die on its next write.
        for (const name of STREAMS) (child[name]?.removeAllListeners("data").resume() as Socket | undefined)?.unref();
        resolve(false);
      }
    });
  return { drained };
}

function startFailure(error: unknown, cwd: string): OpsbeltError {
  if (!isPresent(cwd, "directory")) {
    return new OpsbeltError("invalid", `The working folder ${cwd} does not exist or is not a folder. Correct cwd.`);
  }
  if (codeOf(error) === "E2BIG") {
    return new OpsbeltError("invalid", "The command is longer than the system allows. Put long text in a file first.");
  }
  return new OpsbeltError("missing", `The command could not be started: ${messageOf(error)}.`);
}

function isPresent(path: string, as?: "directory"): boolean {
  try {
    return statSync(path).isDirectory() === (as === "directory");
  } catch {
    return false;
  }
}
