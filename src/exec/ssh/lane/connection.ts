import { type Route, userSocket } from "../client/client.ts";
import { loggedIn } from "../client/diagnose.ts";
import { Lane } from "./lane.ts";
import type { Request } from "./protocol.ts";

// sshd allows ten sessions on a connection by default, and the user may need some of them.
const LANES_PER_CONNECTION = 8;
const LAST_WORDS_MS = 1_000;

/** The lanes that share one login: the user's own connection, or one whose master is its first lane's client. */
export class Connection {
  readonly lanes = new Set<Lane>();
  readonly isUsers: boolean;
  /** False once its link is in doubt. */
  trusted = true;

  readonly #route: Route;
  readonly #socket: string;
  readonly #leaving: Set<Lane>;
  #master: Lane | undefined;

  /** Lanes are in `leaving` while their clients still run, so that the pool can end them when it closes. */
  constructor(route: Route, leaving: Set<Lane>) {
    const users = userSocket(route.profile);
    this.#route = route;
    this.#leaving = leaving;
    this.isUsers = users !== undefined;
    this.#socket = users ?? route.scratch.newPath();
  }

  get isEstablished(): boolean {
    return this.trusted && [...this.lanes].some((lane) => lane.isOpen);
  }

  get hasRoom(): boolean {
    return this.lanes.size < LANES_PER_CONNECTION;
  }

  addLane(first: Request | undefined): Lane {
    const master = !this.isUsers && !this.#master;
    const lane = new Lane(this.#route, { socket: this.#socket, master }, first);
    if (master) this.#master = lane;
    this.lanes.add(lane);
    return lane;
  }

  /** The master's client carries the others, so it is ended last. */
  removeLane(lane: Lane): void {
    this.lanes.delete(lane);
    this.#leaving.add(lane);
    lane.client.hold(false);
    lane.client.child.stdin.end();
    if (lane !== this.#master) this.#end(lane);
    if (this.#master && this.lanes.size === 0) this.#end(this.#master);
  }

  /** A client ends by itself, unless its link is silent or a background process holds its session. */
  #end(lane: Lane): void {
    const kill = (): void => {
      this.#leaving.delete(lane);
      lane.client.kill();
    };
    if (lane.isOpen || loggedIn(lane.client.log())) setTimeout(kill, LAST_WORDS_MS).unref();
    else kill();
  }
}
