import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const CHUNK = 256 * 1024;
const LINE_FEED = 0x0a;

/** A file's lines from the last to the first, so that the newest records cost the same in a file of any size. */
export function* linesBackwards(file: string): Generator<string> {
  const descriptor = openSync(file, "r");
  try {
    let carried = Buffer.alloc(0);
    for (let end = fstatSync(descriptor).size; end > 0; end -= CHUNK) {
      const start = Math.max(0, end - CHUNK);
      const chunk = Buffer.alloc(end - start);
      readSync(descriptor, chunk, 0, chunk.length, start);
      const bytes = Buffer.concat([chunk, carried]);
      const firstWhole = start === 0 ? 0 : bytes.indexOf(LINE_FEED) + 1 || bytes.length;
      carried = bytes.subarray(0, firstWhole);
      yield* bytes.toString("utf8", firstWhole).split("\n").filter(Boolean).reverse();
    }
  } finally {
    closeSync(descriptor);
  }
}
