import { lstatSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OpsbeltError } from "../../../core/errors.ts";
import type { Env } from "../../../core/process.ts";

// A socket's whole path must stay near 100 bytes, and ssh expands % and ~ in it.
const FIT_FOR_SOCKETS = /^\/[\w./-]{0,52}$/;

/** A private folder for the clients' sockets and logs. It is made on first use and removed on close or exit. */
export class Scratch {
  readonly #parents: string[];
  #folder: string | undefined;
  #files = 0;

  constructor(env: Env) {
    const parents = [env.XDG_RUNTIME_DIR ?? "", env.TMPDIR ?? tmpdir(), "/tmp", "/dev/shm"];
    this.#parents = [...new Set(parents)].filter((parent) => FIT_FOR_SOCKETS.test(parent));
  }

  /** A path that is not in use. */
  newPath(): string {
    // A cleaner of old temporary files may have taken the folder from a long-running server.
    if (!this.#folder || lstatSync(this.#folder, { throwIfNoEntry: false })?.uid !== process.getuid?.()) {
      this.#folder = this.#makeFolder();
      process.off("exit", this.remove).once("exit", this.remove);
    }
    return join(this.#folder, (this.#files++).toString(36));
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true, maxRetries: 2 });
    this.#folder = undefined;
  };

  #makeFolder(): string {
    for (const parent of this.#parents) {
      try {
        return mkdtempSync(join(parent, "opsbelt-ssh-"));
      } catch {
        // Full or read-only: try the next.
      }
    }
    const tried = this.#parents.join(", ");
    throw new OpsbeltError("internal", `SSH needs a temporary folder, and none can be made in ${tried}. Set TMPDIR.`);
  }
}
