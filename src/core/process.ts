export type Env = Record<string, string | undefined>;
export type StreamName = "stdout" | "stderr";

/** Takes a command's output as it comes. Bytes are UTF-8 unless the sink was told otherwise. */
export interface OutputSink {
  write(stream: StreamName, chunk: Uint8Array | string): void;
}

/** How a command came to an end. `notes` are sentences for the model: "A background process is still running." */
export type Ending = { notes?: string[] } & (
  | { kind: "exited"; code: number }
  /** The signal aborted. `certain` is false when the command may still be running. */
  | { kind: "stopped"; certain: boolean }
  /** It never started: no route, no login, a refused host key. */
  | { kind: "unreachable"; message: string }
  /** It was sent, and the link dropped before its end was seen. */
  | { kind: "lost"; message: string }
);

export interface RunOptions {
  sink: OutputSink;
  /** The one deadline, and cancellation. Executors keep no timer of their own for the command. */
  signal: AbortSignal;
  /** A change is interrupted before it is killed, and outlives a lost connection. */
  change: boolean;
}
