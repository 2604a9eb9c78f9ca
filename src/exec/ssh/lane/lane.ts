import { randomBytes } from "node:crypto";
import type { Ending, RunOptions, StreamName } from "../../../core/process.ts";
import type { Tree } from "../../stop.ts";
import { type Route, type Sharing, SshClient } from "../client/client.ts";
import { commandExited, type Diagnosis, diagnose, loggedIn, unanswered } from "../client/diagnose.ts";
import { Exchange, type RemoteProcess } from "./exchange.ts";
import { FrameReader } from "./framing.ts";
import { DISPATCHER_LINE, laneCommand, PREPARE_LINE, type Request, requestLine } from "./protocol.ts";

const REPLY_MS = 2_000;
const LAST_STDERR_MS = 500;
const QUIET_MS = 250;
const MAX_GREETING_CHARACTERS = 16_000;

export type Opening =
  | { kind: "open" }
  /** The login worked, but led to something other than a POSIX shell. */
  | { kind: "declined" }
  | ({ kind: "failed" } & Diagnosis);

/** One SSH session that runs commands one after another, each in a fresh shell and at one round trip. */
export class Lane {
  readonly client: SshClient;
  readonly #opening = Promise.withResolvers<Opening>();
  readonly opened: Promise<Opening> = this.#opening.promise;
  /** Resolves when it can serve no longer. */
  readonly gone: Promise<void>;
  /** What runs its commands, once it is open. */
  shell: "bash" | "sh" | undefined;
  /** Whether it can take another command. */
  usable = true;
  /** The host stopped answering, so the other lanes of its connection are not to be trusted either. */
  silent = false;

  readonly #name: string;
  readonly #greeted = { stdout: false, stderr: false };
  readonly #replies: ((members: RemoteProcess[]) => void)[] = [];
  #once = false;
  #prepared = true;
  #endedAt = 0;
  #quietTimer: NodeJS.Timeout | undefined;
  #greeting = "";
  #exchange: Exchange | undefined;

  /** `first` is a read that goes with the login, a round trip before input can. It must be the first to `run`. */
  constructor(route: Route, sharing: Sharing, first: Request | undefined) {
    const { profile } = route;
    const token = randomBytes(12).toString("hex");
    this.#name = profile.name;
    this.client = new SshClient(route, laneCommand(token, profile.config, first), "DEBUG1", sharing);
    for (const stream of ["stdout", "stderr"] as const) {
      const reader = new FrameReader(token, {
        output: (bytes) => this.#onOutput(stream, bytes),
        frame: (text) => this.#onFrame(stream, text.trim().split(" "), reader),
      });
      this.client.child[stream].on("data", (chunk: Buffer) => reader.push(chunk));
    }
    this.#write(DISPATCHER_LINE);
    this.gone = this.#watch(route);
  }

  get isOpen(): boolean {
    return this.#greeted.stdout && this.#greeted.stderr;
  }

  /** Gives nothing when the lane fails to open and its first command has certainly not run. */
  async run(request: Request, options: RunOptions): Promise<Ending | undefined> {
    const exchange = new Exchange(request.script, options, this.#tree);
    const stop = (): void => this.#stop(exchange);
    this.#exchange = exchange;
    if (this.isOpen) this.#send(this.#once ? { ...request, sudoPassword: undefined } : request, options.change);
    else this.#prepared = false;
    options.signal.addEventListener("abort", stop);
    const ending = await (this.isOpen ? exchange.ending : Promise.race([exchange.ending, this.#earlyEnding(exchange)]));
    options.signal.removeEventListener("abort", stop);
    this.#exchange = undefined;
    this.#endedAt = Date.now();
    this.usable &&= exchange.clean && !exchange.unanswered && !this.#once;
    this.silent = exchange.unanswered;
    if (this.usable && !this.#prepared) this.#quietTimer = setTimeout(() => this.#prepare(), QUIET_MS).unref();
    // Should the link come back, the host does the stopping by itself.
    if (ending?.kind === "stopped" && !ending.certain && !this.#once) this.#write("end\n");
    return ending;
  }

  /** For a call that ends while the lane is still opening. */
  noAnswer(signal: AbortSignal): string {
    const advice = `The login worked. If a start-up file or a forced command waits for input there, set ssh.hosts.${this.#name}.plain.`;
    return unanswered(this.#name, signal) + (loggedIn(this.client.log()) ? ` ${advice}` : "");
  }

  /**
   * The next command's pipes are made ahead of time: at once in a burst of commands, otherwise when things are quiet.
   * On hosts that share their cores, as containers do, that work would hold up the answers of the rest of a fleet.
   */
  #send(request: Request, change: boolean): void {
    const line = requestLine(request, change);
    const inBurst = Date.now() - this.#endedAt < QUIET_MS;
    clearTimeout(this.#quietTimer);
    this.#write((this.#prepared ? "" : PREPARE_LINE) + line + (inBurst ? PREPARE_LINE : ""));
    this.#prepared = inBurst;
  }

  #prepare(): void {
    this.#prepared = true;
    this.#write(PREPARE_LINE);
  }

  async #watch(route: Route): Promise<void> {
    const { child, ended } = this.client;
    const conclude = (): void =>
      this.#exchange?.conclude(`The connection to ${this.#name} was lost while the command ran.`);
    void ended.then((code) => (this.isOpen ? conclude() : this.#opening.resolve(this.#whyNotOpen(route, code))));
    // A master outlives its own session while others share its connection, and then only its stdout ends.
    await Promise.race([ended, new Promise((resolve) => child.stdout.on("end", resolve))]);
    this.usable = false;
    setTimeout(() => setImmediate(() => this.isOpen && conclude()), LAST_STDERR_MS).unref();
  }

  async #earlyEnding(exchange: Exchange): Promise<Ending | undefined> {
    const opening = await this.opened;
    if (opening.kind === "open") return exchange.ending;
    // Nothing is sent before the login. After it, a link can drop between the request and the greeting.
    const dropped = opening.kind === "failed" && loggedIn(this.client.log());
    return dropped ? { kind: "lost", message: opening.cause } : undefined;
  }

  #stop(exchange: Exchange): void {
    if (!this.isOpen) {
      const message = this.noAnswer(exchange.options.signal);
      const sent = loggedIn(this.client.log());
      exchange.end(sent ? { kind: "stopped", certain: false, notes: [message] } : { kind: "unreachable", message });
    } else if (this.#once) {
      const notes = [`${this.#name} lacks setsid, awk or /proc, so a command cannot be stopped there.`];
      exchange.end({ kind: "stopped", certain: false, notes });
    } else {
      void exchange.stop();
    }
  }

  #whyNotOpen({ profile }: Route, code: number): Opening {
    if (commandExited(code, () => this.client.log())) return { kind: "declined" };
    return { kind: "failed", ...diagnose(profile, `${this.#greeting}\n${this.client.log()}`) };
  }

  #onOutput(stream: StreamName, bytes: Buffer): void {
    if (this.#greeted[stream]) this.#exchange?.options.sink.write(stream, bytes);
    // Banners and start-up files are no command's output, but a proxy's complaint may explain a failure.
    else if (stream === "stderr") this.#greeting = (this.#greeting + bytes).slice(-MAX_GREETING_CHARACTERS);
  }

  #onFrame(stream: StreamName, [verb, ...words]: string[], reader: FrameReader): void {
    if (verb === "exit") {
      if (this.#exchange?.exited(Number(words[0])) && this.#once) this.#exchange.conclude("");
    } else if (verb === "ready") {
      this.#exchange?.ready();
    } else if (verb === "members") {
      this.#replies.shift()?.(words.flatMap(parseMember));
    } else if (verb === "hello") {
      reader.useToken(words[2] ?? "");
      this.#greeted[stream] = true;
      this.#once = words[1] === "once";
      if (!this.isOpen) return;
      this.#greeting = "";
      this.shell = words[0] === "bash" ? "bash" : "sh";
      this.#opening.resolve({ kind: "open" });
      setImmediate(() => this.client.removeFiles());
    }
  }

  readonly #tree: Tree<RemoteProcess> = {
    members: () =>
      new Promise((resolve, reject) => {
        // The immediate lets a busy event loop read a reply that has already come.
        const timer = setTimeout(() => setImmediate(reject), REPLY_MS).unref();
        this.#replies.push((members) => {
          clearTimeout(timer);
          resolve(members);
        });
        this.#write("scan\n");
      }),
    takesText: (shell) => shell.takesText,
    send: (signal, members) => {
      if (members.length > 0) this.#write(`kill ${signal} ${members.map(({ pid }) => pid).join(" ")}\n`);
    },
  };

  #write(line: string): void {
    this.client.child.stdin.write(line);
  }
}

function parseMember(word: string): RemoteProcess | [] {
  const [, pid, session = "", name = "", flag] = /^([1-9]\d*):(\d+):([\w.-]*)(:-c)?$/.exec(word) ?? [];
  return pid ? { pid, session, name, takesText: flag !== undefined } : [];
}
