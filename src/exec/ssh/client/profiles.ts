import type { Settings } from "../../../config/settings.ts";
import { OpsbeltError } from "../../../core/errors.ts";
import { knownHosts } from "../hosts.ts";
import { Limit } from "../limit.ts";
import { type Profile, readProfile } from "./profile.ts";

const AT_ONCE = 8;

/** The known hosts' profiles, each read once. */
export class Profiles {
  readonly #settings: Settings;
  readonly #read = new Map<string, Promise<Profile>>();
  readonly #limit = new Limit(AT_ONCE);

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get(name: string): Promise<Profile> {
    let profile = this.#read.get(name);
    if (!profile) {
      if (!knownHosts(this.#settings).includes(name))
        throw new OpsbeltError("invalid", `"${name}" is not a known host.`);
      profile = this.#limit.run(() => readProfile(this.#settings, name));
      profile.catch(() => this.forget(name));
      this.#read.set(name, profile);
    }
    return profile;
  }

  forget(name: string): void {
    this.#read.delete(name);
  }
}
