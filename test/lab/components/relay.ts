import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { type Component, freePort } from "./process.ts";

const MAX_IN_FLIGHT_BYTES = 4 * 2 ** 20;

export interface Relay extends Component {
  port: number;
  /** How many connections it has accepted so far. */
  accepted(): number;
  /** Passes nothing on, not even a close, as a dead link does. New connections are silent too. */
  silence(): void;
  /** Ends the silence, and delivers what was held. */
  resume(): void;
  /** Resets every open connection at both ends. */
  drop(): void;
}

/** A TCP link to a server. `delayMs` applies each way, so 20 makes a 40 ms round trip. */
export async function startRelay(to: { port: number; hostname?: string; delayMs?: number }): Promise<Relay> {
  const sockets = new Set<Socket>();
  let held: (() => void)[] | undefined;
  let accepted = 0;

  function later(action: () => void): void {
    const deliver = (): unknown => (held ? held.push(action) : action());
    if (to.delayMs) setTimeout(deliver, to.delayMs);
    else deliver();
  }

  function forward(source: Socket, sink: Socket): void {
    let inFlight = 0;
    sockets.add(source);
    source.on("data", (chunk) => {
      inFlight += chunk.length;
      if (inFlight > MAX_IN_FLIGHT_BYTES) source.pause();
      later(() =>
        sink.write(chunk, () => {
          inFlight -= chunk.length;
          if (inFlight <= MAX_IN_FLIGHT_BYTES) source.resume();
        }),
      );
    });
    source.on("end", () => later(() => sink.end()));
    source.on("error", () => later(() => sink.destroy()));
    source.on("close", () => sockets.delete(source));
  }

  const options = { noDelay: true, allowHalfOpen: true };
  const server = createServer(options, (client) => {
    accepted++;
    const upstream = connect({ ...options, host: to.hostname ?? "127.0.0.1", port: to.port });
    forward(client, upstream);
    forward(upstream, client);
  });
  const port = await freePort();
  await once(server.listen(port, "127.0.0.1"), "listening");

  function drop(): void {
    for (const socket of sockets) socket.resetAndDestroy();
  }
  return {
    port,
    drop,
    accepted: () => accepted,
    silence() {
      held ??= [];
    },
    resume() {
      const actions = held ?? [];
      held = undefined;
      for (const action of actions) action();
    },
    async stop() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
