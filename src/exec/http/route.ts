import type { Readable } from "node:stream";
import type { HttpRequest } from "./client.ts";

export const CONNECT_MS = 10_000;
/** How long a server may send nothing. */
export const SILENCE_MS = 300_000;

export type Outgoing = Pick<HttpRequest, "url" | "method" | "headers" | "body" | "signal">;

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

/** A way to servers, with the connections that it keeps alive. */
export interface Route {
  open(request: Outgoing): Promise<Answer>;
  close(): Promise<void>;
}
