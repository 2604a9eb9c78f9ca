import { fstatSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { warn } from "../print.ts";

const PATIENCE_MS = 1_500;

/** What is piped in, as it comes. It ends early when the signal aborts. */
export async function* pipedInput(signal: AbortSignal): AsyncGenerator<Uint8Array> {
  if (process.stdin.isTTY) return;
  const idle = new AbortController();
  const reading = AbortSignal.any([signal, idle.signal]);
  let silent = true;
  // A shell's pipe is waited for. A program that starts opsbelt often leaves a socket open, and never writes to it.
  const timer = setTimeout(() => {
    const leftOpen = silent && fstatSync(0).isSocket();
    warn(leftOpen ? "Nothing came on stdin, so there is no context." : "Waiting for the piped input to end…");
    if (leftOpen) idle.abort();
  }, PATIENCE_MS);
  try {
    for await (const chunk of addAbortSignal(reading, process.stdin)) {
      silent = false;
      yield chunk;
    }
  } catch (error) {
    if (!reading.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
}
