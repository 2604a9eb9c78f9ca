import { setTimeout as sleep } from "node:timers/promises";
import type { Ending, RunOptions } from "../../../core/process.ts";
import { BACKGROUND_NOTE, stopTree, type Tree, type TreeMember } from "../../stop.ts";

const DRAIN_MS = 100;
const STARTING = { looks: 20, pauseMs: 50 };
const ESCAPED_NOTE = "A process that it started could not be found or stopped, and still holds its output.";

export interface RemoteProcess extends TreeMember {
  takesText: boolean;
}

/** One command on a lane, from its request to its ending. The lane tells it of each frame. */
export class Exchange {
  readonly #result = Promise.withResolvers<Ending>();
  readonly ending: Promise<Ending> = this.#result.promise;
  readonly options: RunOptions;
  /** Nothing that the command started holds its pipes, so the lane can take another. */
  clean = false;
  /** The host did not answer when asked about the command's processes. */
  unanswered = false;

  readonly #script: string;
  readonly #tree: Tree<RemoteProcess>;
  #code: number | undefined;
  #exits = 0;
  #readies = 0;
  #state: "running" | "stopping" | "ended" = "running";
  #drainTimer: NodeJS.Timeout | undefined;

  constructor(script: string, options: RunOptions, tree: Tree<RemoteProcess>) {
    this.#script = script;
    this.options = options;
    this.#tree = tree;
  }

  /** Each stream ends with the exit code. True once both have. */
  exited(code: number): boolean {
    this.#code = code;
    if (++this.#exits < 2) return false;
    this.#drainTimer = setTimeout(() => this.#drain(), DRAIN_MS);
    return true;
  }

  ready(): void {
    if (++this.#readies < 2) return;
    this.clean = true;
    if (this.#state === "running") this.conclude("The shell that was waiting for the command was killed.");
  }

  /** Nothing more will come. Without an exit code, the outcome is unknown for this reason. */
  conclude(reason: string, notes: string[] = []): void {
    if (this.#state === "stopping") this.end({ kind: "stopped", certain: false, notes: [reason] });
    else if (this.#code === undefined) this.end({ kind: "lost", message: reason });
    else this.end({ kind: "exited", code: this.#code, notes });
  }

  end(ending: Ending): void {
    this.#state = "ended";
    clearTimeout(this.#drainTimer);
    this.#result.resolve(ending);
  }

  async stop(): Promise<void> {
    try {
      // No members and no exit code: it is about to start, or its end is on the way.
      for (let look = 0; look < STARTING.looks; look++) {
        if (this.#state !== "running" || this.#exits === 2) return;
        const members = await this.#tree.members();
        if (members.length > 0 && this.#state === "running" && this.#code === undefined) {
          this.#state = "stopping";
          const ending = await stopTree(this.#tree, members, { ...this.options, script: this.#script });
          const escaped = ending.certain && !(await this.#pipesClose());
          return this.end(escaped ? { kind: "stopped", certain: false, notes: [ESCAPED_NOTE] } : ending);
        }
        await sleep(STARTING.pauseMs);
      }
    } catch {
      this.unanswered = true;
    }
    const notes = this.unanswered ? ["The host did not answer when told to stop it."] : [];
    this.end(
      this.#code === undefined || this.#state === "stopping"
        ? { kind: "stopped", certain: false, notes }
        : { kind: "exited", code: this.#code },
    );
  }

  async #drain(): Promise<void> {
    if (this.#state !== "running") return;
    const closed = await this.#pipesClose().catch(() => false);
    if (!closed) this.conclude("", [BACKGROUND_NOTE]);
  }

  /** A question to the host waits as long as its load and the link make the pipes' end wait. */
  async #pipesClose(): Promise<boolean> {
    if (!this.clean) await this.#tree.members();
    if (!this.clean) await sleep(DRAIN_MS);
    if (!this.clean) await this.#tree.members();
    return this.clean;
  }
}
