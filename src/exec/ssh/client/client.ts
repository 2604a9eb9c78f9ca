import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import type { Settings } from "../../../config/settings.ts";
import { passwordEnv } from "./askpass.ts";
import { unattendedOptions } from "./options.ts";
import type { Profile } from "./profile.ts";
import type { Scratch } from "./scratch.ts";

const LAST_OUTPUT_MS = 200;

/** All that is needed to start `ssh` for one host. */
export interface Route {
  settings: Settings;
  scratch: Scratch;
  profile: Profile;
  /** The jump hosts on the way that have a password. */
  jumps: Profile[];
}

/** A connection's control socket, which this process either opens or joins. */
export interface Sharing {
  socket: string;
  master: boolean;
}

/** The socket of a connection that the user has open to this host, perhaps with a one-time code. */
export function userSocket({ directives }: Profile): string | undefined {
  return [directives.get("controlpath") ?? ""].find(existsSync);
}

/** One process of the system's `ssh`. Its own messages go to a log, so that they never pass for a command's. */
export class SshClient {
  readonly child: ChildProcessWithoutNullStreams;
  /** Its exit status; 255, as for its own failures, when it was killed or never started. */
  readonly ended: Promise<number>;
  readonly #logFile: string;
  readonly #files: string[] = [];
  #startFailure = "";

  constructor(route: Route, command: string, logLevel: "DEBUG1" | "DEBUG2", sharing: Sharing | undefined) {
    const { settings, scratch, profile, jumps } = route;
    const newFile = (): string => this.#files[this.#files.push(scratch.newPath()) - 1] ?? "";
    this.#logFile = newFile();
    const env = { ...settings.credentials.childEnv, ...passwordEnv(settings, [profile, ...jumps], newFile) };
    const args = [
      ...["-T", "-E", this.#logFile, `-oLogLevel=${logLevel}`, ...unattendedOptions(profile)],
      ...["-S", sharing?.socket.replaceAll("%", "%%") ?? "none", `-oControlMaster=${sharing?.master ? "yes" : "no"}`],
      ...[...profile.args, "--", profile.name, command],
    ];
    // Detached, it has no terminal to prompt on, and a Ctrl-C meant for opsbelt does not cut its link.
    const child = spawn(profile.program, args, { env, detached: true });
    this.child = child;
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => {
        this.#startFailure = `ssh could not be started: ${error.message}`;
        resolve(255);
      });
      child.on("close", (code) => resolve(code ?? 255));
      // A proxy or a master may hold the pipes for longer.
      child.on("exit", (code) => setTimeout(() => setImmediate(resolve, code ?? 255), LAST_OUTPUT_MS).unref());
    });
    // A write after its end fails; `ended` tells the rest.
    child.stdin.on("error", () => {});
  }

  log(): string {
    return existsSync(this.#logFile) ? readFileSync(this.#logFile, "utf8") : this.#startFailure;
  }

  /** Once the login is over and the log is of no more use. */
  removeFiles(): void {
    for (const file of this.#files.splice(0)) rmSync(file, { force: true });
  }

  /** Whether it keeps this process alive. */
  hold(held: boolean): void {
    const { child } = this;
    for (const handle of [child, child.stdin as Socket, child.stdout as Socket, child.stderr as Socket]) {
      if (held) handle.ref();
      else handle.unref();
    }
  }

  /** Ends it, and the proxies that it started. */
  kill(): void {
    const { pid, exitCode, signalCode, stdio } = this.child;
    if (pid !== undefined && exitCode === null && signalCode === null) {
      try {
        process.kill(-pid, "SIGTERM");
      } catch {
        // It has just ended.
      }
    }
    for (const stream of stdio) stream?.destroy();
    this.removeFiles();
  }
}
