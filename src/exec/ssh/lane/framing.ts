const SEPARATOR = 0x1e;
const LINE_FEED = 0x0a;
const MAX_FRAME_BYTES = 1 << 20;
const NOTHING: Buffer = Buffer.alloc(0);

export interface FrameListener {
  output(bytes: Buffer): void;
  frame(text: string): void;
}

/**
 * Splits one of a lane's streams into output and frames. A frame is the byte 0x1e, the lane's random token, and a
 * line of text. No command can see the token, so no output passes for a frame.
 */
export class FrameReader {
  #marker = NOTHING;
  readonly #listener: FrameListener;
  #held = NOTHING;

  constructor(token: string, listener: FrameListener) {
    this.useToken(token);
    this.#listener = listener;
  }

  useToken(token: string): void {
    this.#marker = Buffer.from(`\x1e${token}`, "latin1");
  }

  push(chunk: Buffer): void {
    let rest = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    for (;;) {
      const found = rest.indexOf(this.#marker);
      const start = found < 0 ? this.#startOfPartialMarker(rest) : found;
      if (start > 0) this.#listener.output(rest.subarray(0, start));
      const end = found < 0 ? -1 : rest.indexOf(LINE_FEED, start);
      if (end < 0) {
        this.#held = start === rest.length || rest.length - start > MAX_FRAME_BYTES ? NOTHING : rest.subarray(start);
        return;
      }
      this.#listener.frame(rest.toString("latin1", start + this.#marker.length, end));
      rest = rest.subarray(end + 1);
    }
  }

  #startOfPartialMarker(bytes: Buffer): number {
    const tail = bytes.subarray(Math.max(0, bytes.length - this.#marker.length));
    const at = tail.lastIndexOf(SEPARATOR);
    const begun = tail.length - at;
    return at >= 0 && tail.subarray(at).equals(this.#marker.subarray(0, begun)) ? bytes.length - begun : bytes.length;
  }
}
