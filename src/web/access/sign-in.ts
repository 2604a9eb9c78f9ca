import { randomBytes } from "node:crypto";
import { OpsbeltError } from "../../core/errors.ts";
import type { Redactor } from "../../output/redact/redactor.ts";
import type { Runtime } from "../../runtime/types.ts";
import { fingerprint, MAKE_A_TOKEN, MIN_TOKEN_LENGTH } from "./tokens.ts";

const VARIABLE = "OPSBELT_CONSOLE_TOKEN";
const IDLE_MS = 24 * 60 * 60 * 1000;
const MAX_BROWSERS = 100;

/**
 * A signed-in browser's credential, in two halves that are useless apart. A cookie goes to every port of a host, so
 * another local server could see it; the page's storage is private to the port, but is a file on disk.
 */
export interface Pass {
  cookie: string;
  key: string;
}

interface LinkTerms {
  minutes?: number;
  onUse?(): void;
}

/** Who may use the console. Nothing of it is written to a file, and all of it is masked in tool output. */
export class SignIn {
  readonly #redactor: Redactor;
  readonly #standing: string | undefined;
  /** When each pass was last used, by fingerprint, the least recent first. */
  readonly #passes = new Map<string, number>();
  #link: { fingerprint: string; expires: number; onUse: LinkTerms["onUse"] } | undefined;

  constructor({ settings, output }: Runtime) {
    this.#redactor = output.redactor;
    const token = settings.env[VARIABLE]?.trim();
    if (!token) return;
    if (token.length < MIN_TOKEN_LENGTH) {
      throw new OpsbeltError("invalid", `${VARIABLE} must be at least ${MIN_TOKEN_LENGTH} characters. ${MAKE_A_TOKEN}`);
    }
    const leak = Object.entries(settings.credentials.childEnv).find(([, value]) => value?.includes(token))?.[0];
    if (leak) {
      const fix = "Take it out of pass_env, or unset it.";
      throw new OpsbeltError("invalid", `Commands would inherit the console's token in ${leak}. ${fix}`);
    }
    this.#redactor.add(token);
    this.#standing = fingerprint(token);
  }

  get hasStandingToken(): boolean {
    return this.#standing !== undefined;
  }

  /** The token for a link that works once. It replaces the one before. */
  issue({ minutes = Number.POSITIVE_INFINITY, onUse }: LinkTerms = {}): string {
    const token = this.#newSecret();
    this.#link = { fingerprint: fingerprint(token), expires: Date.now() + minutes * 60_000, onUse };
    return token;
  }

  /** Trades a link's token, or the standing one, for a pass. */
  exchange(token: string): Pass | undefined {
    const given = fingerprint(token);
    const link = this.#link;
    if (given === link?.fingerprint && Date.now() < link.expires) {
      this.#link = undefined;
      link.onUse?.();
    } else if (given !== this.#standing) {
      return undefined;
    }
    const pass = { cookie: this.#newSecret(), key: this.#newSecret() };
    this.#passes.set(idOf(pass), Date.now());
    for (const id of [...this.#passes.keys()].slice(0, -MAX_BROWSERS)) this.#passes.delete(id);
    return pass;
  }

  admits(pass: Pass): boolean {
    const id = idOf(pass);
    const lastUse = this.#passes.get(id);
    this.#passes.delete(id);
    if (lastUse === undefined || Date.now() - lastUse > IDLE_MS) return false;
    this.#passes.set(id, Date.now());
    return true;
  }

  revoke(pass: Pass): void {
    this.#passes.delete(idOf(pass));
  }

  #newSecret(): string {
    const secret = `obc_${randomBytes(24).toString("hex")}`;
    this.#redactor.add(secret);
    return secret;
  }
}

function idOf({ cookie, key }: Pass): string {
  return fingerprint(`${cookie} ${key}`);
}
