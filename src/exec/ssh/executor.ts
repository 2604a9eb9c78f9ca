import type { Settings } from "../../config/settings.ts";
import type { Ending, RunOptions } from "../../core/process.ts";
import { Profiles } from "./client/profiles.ts";
import type { SshCommand, Survey } from "./host.ts";
import { configRunsPrograms, knownHosts } from "./hosts.ts";
import type { Network } from "./network.ts";
import { selectHosts } from "./select.ts";

const PREPARED_HOSTS = 8;

/** Runs commands on known hosts through the system's OpenSSH. Nothing is loaded or opened before the first. */
export class SshExecutor {
  readonly #settings: Settings;
  readonly #profiles: Profiles;
  #network: Promise<Network> | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#profiles = new Profiles(settings);
  }

  /** For a server with time to spare: does what a first command would wait for, short of connecting. */
  async prepare(): Promise<void> {
    const hosts = knownHosts(this.#settings);
    if (hosts.length === 0) return;
    const first = configRunsPrograms(this.#settings) ? [] : hosts.slice(0, PREPARED_HOSTS);
    // What fails here fails again in the call that needs it, and is reported there.
    await Promise.allSettled([...first.map((name) => this.#profiles.get(name)), this.#load()]);
  }

  /** The hosts that a host, a group or a comma list stands for, each with the user that it logs in as. */
  async resolve(selector: string | undefined): Promise<{ name: string; user?: string }[]> {
    const names = selectHosts(this.#settings, selector);
    // The rest of the code loads while `ssh -G` runs.
    const [profiles] = await Promise.all([Promise.all(names.map((name) => this.#profiles.get(name))), this.#load()]);
    return profiles.map(({ name, directives }) => ({ name, user: directives.get("user") }));
  }

  /** Runs a script under bash where there is one, else sh, with stdin closed. It is never sent twice. */
  async run(host: string, command: SshCommand, options: RunOptions): Promise<Ending> {
    return (await this.#load()).run(host, command, options);
  }

  /** What the grader needs to know of a host. With no paths, a host that is connected costs no round trip. */
  async survey(host: string, paths: string[], signal: AbortSignal): Promise<Survey> {
    return (await this.#load()).survey(host, paths, signal);
  }

  async close(): Promise<void> {
    await (await this.#network)?.close();
  }

  #load(): Promise<Network> {
    this.#network ??= import("./network.ts").then(({ Network }) => new Network(this.#settings, this.#profiles));
    return this.#network;
  }
}
