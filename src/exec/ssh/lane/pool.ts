import { messageOf } from "../../../core/errors.ts";
import type { Ending } from "../../../core/process.ts";
import type { Route } from "../client/client.ts";
import { RETRIES, retryPauseMs, unanswered } from "../client/diagnose.ts";
import { Connection } from "./connection.ts";
import type { Lane, Opening } from "./lane.ts";
import { fitsInCommand, type Request } from "./protocol.ts";

const MAX_CONNECTIONS = 4;
// sshd starts to drop connections when ten logins are under way.
const OPENING_AT_ONCE = 4;
const SPARE_IDLE_MS = 15_000;
const FULL_PAUSE_MS = 10_000;

export interface Job {
  signal: AbortSignal;
  /** What `work` will run, when it is a read: that may go with a new lane's login. */
  early: Request | undefined;
  /** Gives nothing when it was sent early and has certainly not run. */
  work(lane: Lane): Promise<Ending | undefined>;
}

/** `declined`: the host cannot hold a lane, and the job has not run. */
export type Served = Ending | { kind: "declined" };

interface Waiter extends Job {
  settle(served: Served): void;
}

interface Slot {
  lane: Lane;
  connection: Connection;
  state: "opening" | "busy" | "idle";
  idleTimer?: NodeJS.Timeout;
}

/** One host's lanes. They open while jobs wait, and close when idle. */
export class Pool {
  readonly #route: Route;
  readonly #slots = new Set<Slot>();
  readonly #leaving = new Set<Lane>();
  #queue: Waiter[] = [];
  #pause: NodeJS.Timeout | undefined;
  #retries = 0;

  constructor(route: Route) {
    this.#route = route;
  }

  /** Known while a lane is open. */
  get shell(): "bash" | "sh" | undefined {
    return [...this.#slots].find(({ lane, connection }) => lane.shell && connection.trusted)?.lane.shell;
  }

  get isActive(): boolean {
    return this.#slots.size + this.#queue.length + this.#leaving.size > 0;
  }

  submit(job: Job): Promise<Served> {
    return new Promise((resolve) => {
      const giveUp = (): void => this.#withdraw(waiter);
      const settle = (served: Served): void => {
        job.signal.removeEventListener("abort", giveUp);
        resolve(served);
      };
      const waiter = { ...job, settle };
      job.signal.addEventListener("abort", giveUp);
      this.#queue.push(waiter);
      if (job.signal.aborted) giveUp();
      else this.#advance();
    });
  }

  close(): void {
    this.#settleAll({ kind: "unreachable", message: "opsbelt is closing." });
    for (const slot of this.#slots) this.#retire(slot);
    for (const lane of this.#leaving) lane.client.kill();
  }

  #advance(): void {
    for (const slot of this.#slots) {
      const waiter = slot.state === "idle" ? this.#queue.shift() : undefined;
      if (waiter) void this.#serve(slot, waiter);
    }
    try {
      while (this.#queue.length > 0 && !this.#pause && this.#openLane());
    } catch (error) {
      this.#settleAll({ kind: "unreachable", message: messageOf(error) });
    }
  }

  /** Opens one more lane if the queue needs it and the limits allow. Until a login has worked, only one is tried. */
  #openLane(): boolean {
    const connections = this.#connections();
    const established = connections.filter(({ isEstablished }) => isEstablished);
    const opening = [...this.#slots].filter(({ lane, connection }) => connection.trusted && !lane.isOpen);
    if (opening.length >= Math.min(this.#queue.length, established.length > 0 ? OPENING_AT_ONCE : 1)) return false;
    let connection = established.find(({ hasRoom }) => hasRoom);
    if (!connection) {
      const mayConnect = connections.every(({ isEstablished, isUsers }) => isEstablished && !isUsers);
      if (!mayConnect || connections.length >= MAX_CONNECTIONS) return false;
      connection = new Connection(this.#route, this.#leaving);
    }
    // Only a login of our own shows in the log, which tells whether an early request has left.
    const offered = connections.length === 0 && !connection.isUsers ? this.#queue[0]?.early : undefined;
    const first = offered && fitsInCommand(offered) ? offered : undefined;
    const slot: Slot = { lane: connection.addLane(first), connection, state: "opening" };
    this.#slots.add(slot);
    void this.#open(slot, first && this.#queue.shift(), established.length > 0);
    return true;
  }

  async #open(slot: Slot, early: Waiter | undefined, extra: boolean): Promise<void> {
    const serving = early && this.#serve(slot, early);
    const opening = await slot.lane.opened;
    if (opening.kind === "open") {
      this.#retries = 0;
      void slot.lane.gone.then(() => slot.state === "idle" && this.#retire(slot));
      if (!early) this.#release(slot);
    } else {
      const unserved = await serving;
      if (unserved) this.#queue.unshift(unserved);
      if (this.#slots.has(slot)) this.#failed(slot, opening, extra);
      if (unserved?.signal.aborted) this.#withdraw(unserved);
    }
    this.#advance();
  }

  #failed(slot: Slot, opening: Exclude<Opening, { kind: "open" }>, extra: boolean): void {
    this.#retire(slot);
    if (this.shell) {
      // The server will take no more for now, so jobs wait for the lanes that there are.
      this.#pauseOpening(FULL_PAUSE_MS).unref();
    } else if (extra) {
      // The connection that it was to share has gone. The next lane makes its own.
    } else if (opening.kind === "declined") {
      this.#settleAll(opening);
    } else if (opening.crowded && this.#retries < RETRIES) {
      this.#pauseOpening(retryPauseMs(this.#retries++));
    } else {
      this.#settleAll({ kind: "unreachable", message: `${opening.cause} ${opening.fix}` });
    }
  }

  /** Gives the waiter back when its job has not run. */
  async #serve(slot: Slot, waiter: Waiter): Promise<Waiter | undefined> {
    slot.state = "busy";
    clearTimeout(slot.idleTimer);
    slot.lane.client.hold(true);
    const ending = await waiter.work(slot.lane);
    if (!ending) return waiter;
    waiter.settle(ending);
    this.#release(slot);
    this.#advance();
    return undefined;
  }

  #release(slot: Slot): void {
    const { lane, connection } = slot;
    if (lane.silent) {
      connection.trusted = false;
      for (const other of this.#slots)
        if (other.connection === connection && other.state !== "busy") this.#retire(other);
    }
    if (!lane.usable || !connection.trusted || !this.#slots.has(slot)) {
      this.#retire(slot);
      return;
    }
    const [oldest] = this.#slots;
    const idleMs = Math.min(this.#route.settings.ssh.idle_seconds * 1000, slot === oldest ? Infinity : SPARE_IDLE_MS);
    slot.state = "idle";
    slot.idleTimer = setTimeout(() => this.#retire(slot), idleMs).unref();
    lane.client.hold(false);
  }

  #retire(slot: Slot): void {
    if (!this.#slots.delete(slot)) return;
    clearTimeout(slot.idleTimer);
    slot.connection.removeLane(slot.lane);
    // There is room again where a lane has closed.
    if (slot.lane.isOpen) this.#resumeOpening();
  }

  #withdraw(waiter: Waiter): void {
    if (!this.#queue.includes(waiter)) return;
    this.#queue = this.#queue.filter((other) => other !== waiter);
    const opening = [...this.#slots].filter(({ lane }) => !lane.isOpen);
    const { name } = this.#route.profile;
    const message = this.shell
      ? `${messageOf(waiter.signal.reason)}: every lane to ${name} was busy.`
      : (opening[0]?.lane.noAnswer(waiter.signal) ?? unanswered(name, waiter.signal));
    waiter.settle({ kind: "unreachable", message });
    if (this.#queue.length > 0) return;
    // The next call must not wait on an attempt that hangs.
    for (const slot of opening) if (slot.state === "opening") this.#retire(slot);
    this.#resumeOpening();
  }

  #settleAll(served: Served): void {
    this.#resumeOpening();
    this.#retries = 0;
    for (const waiter of this.#queue.splice(0)) waiter.settle(served);
  }

  #pauseOpening(ms: number): NodeJS.Timeout {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#resumeOpening();
      this.#advance();
    }, ms);
    return this.#pause;
  }

  #resumeOpening(): void {
    clearTimeout(this.#pause);
    this.#pause = undefined;
  }

  #connections(): Connection[] {
    return [...new Set([...this.#slots].map(({ connection }) => connection))].filter(({ trusted }) => trusted);
  }
}
