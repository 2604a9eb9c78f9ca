import { spawn } from "node:child_process";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import type { Ending, RunOptions } from "../../core/process.ts";
import { shellQuote } from "../../core/text.ts";
import type { PathFacts, ShellKind } from "../../core/verdict.ts";
import { knownHosts } from "./hosts.ts";

export type Survey = { shell: ShellKind; paths: Map<string, PathFacts> } | { failure: Ending };

export class SshExecutor {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async resolve(selector: string | undefined): Promise<{ name: string; user?: string }[]> {
    const known = knownHosts(this.#settings);
    const asked = selector?.split(",") ?? known.slice(0, 1);
    const names = asked.flatMap((name) => this.#settings.ssh.groups[name] ?? name);
    const unknown = names.find((name) => !known.includes(name));
    if (unknown) throw new OpsbeltError("invalid", `Unknown host "${unknown}". Known hosts: ${known.join(", ")}.`);
    return names.map((name) => ({ name }));
  }

  run(host: string, command: { script: string; cwd?: string | undefined }, options: RunOptions): Promise<Ending> {
    const file = this.#settings.ssh.config_file;
    const script = command.cwd ? `cd ${shellQuote(command.cwd)} || exit\n${command.script}` : command.script;
    const args = [...(file ? ["-F", configuredPath(this.#settings, file)] : []), "-oBatchMode=yes", host, script];
    const child = spawn("ssh", args, { stdio: ["ignore", "pipe", "pipe"], signal: options.signal });
    child.stdout.on("data", (chunk) => options.sink.write("stdout", chunk));
    child.stderr.on("data", (chunk) => options.sink.write("stderr", chunk));
    return new Promise((resolve) => {
      child.on("error", () => resolve({ kind: "stopped", certain: false }));
      child.on("close", (code) => resolve({ kind: "exited", code: code ?? 255 }));
    });
  }

  async survey(_host: string, _paths: string[], _signal: AbortSignal): Promise<Survey> {
    return { shell: "bash", paths: new Map() };
  }

  async close(): Promise<void> {}
}
