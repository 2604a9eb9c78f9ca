import type { Ending, RunOptions } from "../../core/process.ts";
import type { PathFacts, ShellKind } from "../../core/verdict.ts";
import type { Route } from "./client/client.ts";
import { unanswered } from "./client/diagnose.ts";
import { Pool, type Served } from "./lane/pool.ts";
import { Limit } from "./limit.ts";
import { inspectionScript, readInspection } from "./paths.ts";
import { runPlain } from "./plain.ts";
import { MAX_SCRIPT_BYTES } from "./script.ts";
import { Transcript } from "./transcript.ts";

// Under sshd's default MaxStartups and MaxSessions.
const PLAIN_AT_ONCE = 8;
const MAX_INSPECTION_BYTES = 4_000_000;

export interface SshCommand {
  script: string;
  cwd?: string | undefined;
  /** Offers the host's configured password to the script's `sudo`. */
  sudo?: boolean | undefined;
}

export type Survey = { shell: ShellKind; paths: Map<string, PathFacts> } | { failure: Ending };

/** One host: through lanes where it can hold them, else through plain `ssh`. */
export class Host {
  readonly #route: Route;
  readonly #pool: Pool;
  readonly #plainLimit = new Limit(PLAIN_AT_ONCE);
  #plainUntil = 0;

  constructor(route: Route) {
    this.#route = route;
    this.#pool = new Pool(route);
  }

  /** Whether it has a connection, or calls that wait for one. */
  get isActive(): boolean {
    return this.#pool.isActive;
  }

  async run(command: SshCommand, given: RunOptions): Promise<Ending> {
    const { profile, settings } = this.#route;
    const transcript = new Transcript(profile, given.sink);
    const options = { ...given, sink: transcript };
    const sudoPassword = command.sudo ? settings.env[profile.config.sudo_password_env ?? ""] : undefined;
    const request = { script: command.script, cwd: command.cwd, sudoPassword };
    const served = await this.#throughLane(() =>
      this.#pool.submit({
        signal: options.signal,
        early: options.change || sudoPassword ? undefined : request,
        work: (lane) => lane.run(request, options),
      }),
    );
    const plain = served.kind === "declined";
    return transcript.finish(plain ? await this.#runPlain(command, options) : served, { plain });
  }

  async survey(paths: string[], signal: AbortSignal): Promise<Survey> {
    const script = inspectionScript(paths);
    const inspects = paths.length > 0 && Buffer.byteLength(script) <= MAX_SCRIPT_BYTES;
    if (this.#pool.shell && !inspects) return { shell: this.#pool.shell, paths: new Map() };
    let shell: ShellKind = "unknown";
    let output = Buffer.alloc(0);
    const write = (stream: string, chunk: Buffer): void => {
      if (stream === "stdout" && output.length < MAX_INSPECTION_BYTES) output = Buffer.concat([output, chunk]);
    };
    const served = await this.#throughLane(() =>
      this.#pool.submit({
        signal,
        early: undefined,
        async work(lane) {
          const done: Ending = { kind: "exited", code: 0 };
          const ending = inspects ? await lane.run({ script }, { sink: { write }, signal, change: false }) : done;
          shell = lane.shell ?? "unknown";
          return ending;
        },
      }),
    );
    if (served.kind === "declined") return { shell: "unknown", paths: new Map() };
    if (served.kind === "exited") return { shell, paths: readInspection(paths, output.toString()) };
    if (served.kind === "unreachable") return { failure: served };
    // Whatever became of the inspection, the command that it was for has not been sent.
    const { name } = this.#route.profile;
    const message = signal.aborted ? unanswered(name, signal) : `The connection to ${name} was lost.`;
    return { failure: { kind: "unreachable", message } };
  }

  close(): void {
    this.#pool.close();
  }

  /** A host that declined a lane is asked again after a while: it may only have been out of processes. */
  async #throughLane(submit: () => Promise<Served>): Promise<Served> {
    const { profile, settings } = this.#route;
    if (profile.config.plain || Date.now() < this.#plainUntil) return { kind: "declined" };
    const served = await submit();
    if (served.kind === "declined") this.#plainUntil = Date.now() + settings.ssh.idle_seconds * 1000;
    return served;
  }

  async #runPlain({ script, cwd }: SshCommand, options: RunOptions): Promise<Ending> {
    if (cwd !== undefined) {
      const message = `${this.#route.profile.name} takes commands only as written, so cwd cannot be set. Leave it out.`;
      return { kind: "unreachable", message };
    }
    return this.#plainLimit.run(() => runPlain(this.#route, script, options), options.signal);
  }
}
