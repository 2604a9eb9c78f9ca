import type { Ending, OutputSink, StreamName } from "../../core/process.ts";
import type { Profile } from "./client/profile.ts";

const TAIL_CHARACTERS = 1_000;
const NOT_FOUND = 127;
const SUDO_WANTS_PASSWORD = /^sudo: (a (terminal|password) is required|no tty present)/m;
const SUDO_REFUSED_PASSWORD = /^sudo: \d+ incorrect password attempt/m;

/** Passes a command's output on in the host's encoding, and adds to its ending what the user can do about it. */
export class Transcript implements OutputSink {
  readonly #profile: Profile;
  readonly #sink: OutputSink;
  readonly #decoders: Record<StreamName, InstanceType<typeof TextDecoder>> | undefined;
  #undecoded = false;
  #stderrTail = "";

  constructor(profile: Profile, sink: OutputSink) {
    const { encoding } = profile.config;
    this.#profile = profile;
    this.#sink = sink;
    this.#decoders = encoding ? { stdout: new TextDecoder(encoding), stderr: new TextDecoder(encoding) } : undefined;
  }

  write(stream: StreamName, chunk: Buffer): void {
    if (stream === "stderr") {
      this.#stderrTail = this.#stderrTail.slice(-TAIL_CHARACTERS) + chunk.subarray(-TAIL_CHARACTERS).toString("latin1");
    }
    if (this.#decoders) this.#writeText(stream, this.#decoders[stream].decode(chunk, { stream: true }));
    else this.#sink.write(stream, chunk);
  }

  finish(ending: Ending, { plain }: { plain: boolean }): Ending {
    const { name, config } = this.#profile;
    for (const stream of ["stdout", "stderr"] as const)
      this.#writeText(stream, this.#decoders?.[stream].decode() ?? "");
    const key = `ssh.hosts.${name}`;
    const notFound = ending.kind === "exited" && ending.code === NOT_FOUND && !plain && !config.login_shell;
    const notes = [
      this.#undecoded && `Some bytes were not valid ${config.encoding} and show as \uFFFD. Check ${key}.encoding.`,
      notFound && `If the program is found after logging in, set ${key}.login_shell or ${key}.path.`,
      SUDO_WANTS_PASSWORD.test(this.#stderrTail) &&
        (config.sudo_password_env
          ? `sudo needs a password. ${config.sudo_password_env} must be set, and goes only to a sudo that is written in the command, without -n, -p or -S.`
          : `sudo needs a password here. A person can set ${key}.sudo_password_env, or add a NOPASSWD rule.`),
      SUDO_REFUSED_PASSWORD.test(this.#stderrTail) &&
        config.sudo_password_env &&
        `sudo did not accept the password in ${config.sudo_password_env}. Do not repeat the call: it could lock the account.`,
    ].filter((note) => typeof note === "string");
    return notes.length === 0 ? ending : { ...ending, notes: [...(ending.notes ?? []), ...notes] };
  }

  #writeText(stream: StreamName, text: string): void {
    this.#undecoded ||= text.includes("\uFFFD");
    if (text) this.#sink.write(stream, text);
  }
}
