import { StringDecoder } from "node:string_decoder";
import { keepHeapSmall } from "../core/heap.ts";
import { textAmongBinary, withoutTerminalCodes } from "./clean.ts";
import type { RedactingStream } from "./redact/stream.ts";

const PIECE = 65_536;
/** A line waits for its end up to this length. Past it, it is passed on in pieces. */
const LONGEST_WAIT = 196_608;
const FLOOD_BYTES = 2_000_000;

/** Turns one stream's chunks into clean, redacted text. Nothing is passed on that a later chunk could make secret. */
export class Intake {
  /** Bytes received. */
  bytes = 0;
  sawBinary = false;
  sawUndecodable = false;
  readonly #redacting: RedactingStream;
  readonly #verbatim: boolean;
  readonly #emit: (text: string) => void;
  #decoder: StringDecoder | undefined;
  #pending = "";

  constructor(redacting: RedactingStream, verbatim: boolean, emit: (text: string) => void) {
    this.#redacting = redacting;
    this.#verbatim = verbatim;
    this.#emit = emit;
  }

  write(chunk: Uint8Array | string): void {
    for (let at = 0; at < chunk.length; at += PIECE) {
      this.#add(typeof chunk === "string" ? chunk.slice(at, at + PIECE) : this.#decode(chunk.subarray(at, at + PIECE)));
    }
    this.bytes += Buffer.byteLength(chunk);
    if (this.bytes > FLOOD_BYTES) keepHeapSmall();
  }

  end(): void {
    const rest = this.#pending + (this.#decoder?.end() ?? "");
    this.#pending = "";
    if (rest !== "") this.#emit(this.#redacting.lines(this.#clean(rest).replace(/\r$/, this.#verbatim ? "\r" : "")));
  }

  /** The latest complete state of a line that is being redrawn. It is raw. */
  redrawn(): string | undefined {
    // The last character may be half of a CRLF.
    const states = this.#pending
      .slice(-4_096, -1)
      .split("\r")
      .slice(this.#pending.length > 4_096 ? 1 : 0, -1);
    const state = states.findLast((text) => text.trim() !== "");
    return state && withoutTerminalCodes(state);
  }

  #decode(bytes: Uint8Array): string {
    this.#decoder ??= new StringDecoder("utf8");
    const text = this.#decoder.write(bytes);
    this.sawUndecodable ||= text.includes("\ufffd") && !Buffer.from(bytes).includes("\ufffd");
    return text;
  }

  #add(text: string): void {
    const end = text.lastIndexOf("\n") + 1;
    if (end > 0) {
      const lines = this.#pending + text.slice(0, end);
      this.#pending = "";
      this.#emit(this.#redacting.lines(this.#clean(lines)));
    }
    this.#pending += text.slice(end);
    if (this.#pending.length > LONGEST_WAIT) this.#release();
  }

  #release(): void {
    const clean = this.#clean(this.#pending);
    const end = clean.lastIndexOf("\n") + 1;
    if (end > 0) this.#emit(this.#redacting.lines(clean.slice(0, end)));
    this.#pending = clean.slice(end);
    if (this.#pending.length <= LONGEST_WAIT / 2) return;
    const { shown, rest } = this.#redacting.partOfLine(this.#pending);
    this.#pending = rest;
    this.#emit(shown);
  }

  #clean(text: string): string {
    if (this.#verbatim) return text;
    const readable = textAmongBinary(text);
    this.sawBinary ||= readable !== undefined;
    return withoutTerminalCodes(readable ?? text);
  }
}
