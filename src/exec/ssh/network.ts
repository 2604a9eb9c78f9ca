import { setMaxListeners } from "node:events";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import type { Ending, RunOptions } from "../../core/process.ts";
import type { Profiles } from "./client/profiles.ts";
import { Scratch } from "./client/scratch.ts";
import { Host, type SshCommand, type Survey } from "./host.ts";
import { Limit } from "./limit.ts";

const JUMP_NAME = /(?:^|,)(?:ssh:\/\/)?(?:[^,@]*@)?([^,:]+)/g;

/** The hosts that are in use, and what they share. */
export class Network {
  readonly #settings: Settings;
  readonly #scratch: Scratch;
  readonly #hosts = new Map<string, Promise<Host>>();
  readonly #profiles: Profiles;
  readonly #surveyLimit: Limit;

  constructor(settings: Settings, profiles: Profiles) {
    this.#profiles = profiles;
    this.#settings = settings;
    this.#scratch = new Scratch(settings.env);
    this.#surveyLimit = new Limit(settings.ssh.parallel);
  }

  async run(name: string, command: SshCommand, options: RunOptions): Promise<Ending> {
    // A fleet's hosts all listen to the one signal.
    setMaxListeners(0, options.signal);
    try {
      const host = await this.#host(name);
      const ending = await host.run(command, options);
      if (ending.kind === "unreachable") this.#forget(name, host);
      return ending;
    } catch (error) {
      // Thrown on the way to starting ssh. As an ending, it does not lose the answers of the rest of a fleet.
      if (error instanceof OpsbeltError) return { kind: "unreachable", message: error.message };
      throw error;
    }
  }

  async survey(name: string, paths: string[], signal: AbortSignal): Promise<Survey> {
    setMaxListeners(0, signal);
    const host = await this.#host(name);
    const survey = await this.#surveyLimit.run(() => host.survey(paths, signal), signal);
    if ("failure" in survey) this.#forget(name, host);
    return survey;
  }

  async close(): Promise<void> {
    const hosts = await Promise.allSettled(this.#hosts.values());
    this.#hosts.clear();
    for (const host of hosts) if (host.status === "fulfilled") host.value.close();
    this.#scratch.remove();
  }

  #host(name: string): Promise<Host> {
    let host = this.#hosts.get(name);
    if (!host) {
      host = this.#meet(name);
      host.catch(() => this.#hosts.delete(name));
      this.#hosts.set(name, host);
    }
    return host;
  }

  async #meet(name: string): Promise<Host> {
    const settings = this.#settings;
    const profile = await this.#profiles.get(name);
    const names = [...(profile.directives.get("proxyjump") ?? "").matchAll(JUMP_NAME)].map(([, jump = ""]) => jump);
    const withPassword = names.filter((jump) => settings.ssh.hosts[jump]?.password_env);
    const jumps = await Promise.all(withPassword.map((jump) => this.#profiles.get(jump)));
    return new Host({ settings, scratch: this.#scratch, profile, jumps });
  }

  /** The user may be about to mend the SSH configuration, so it is read afresh for the next call. */
  #forget(name: string, host: Host): void {
    if (host.isActive) return;
    this.#hosts.delete(name);
    this.#profiles.forget(name);
  }
}
