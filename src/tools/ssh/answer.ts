import { createHash, type Hash } from "node:crypto";
import type { OutputSink, StreamName } from "../../core/process.ts";
import type { SshCommand } from "../../exec/ssh/host.ts";
import type { Capture } from "../../output/capture.ts";
import { describeEnding, type EndingSummary } from "../../runtime/endings.ts";
import type { RunContext } from "../../runtime/tool.ts";

/** What one host of a fleet said. */
export interface Answer {
  host: string;
  summary: EndingSummary;
  capture: Capture;
  /** The size of its output. */
  size: number;
  /** The same for answers that are the same in every byte, however long. */
  likeness: string;
}

export async function answerOf(host: string, command: SshCommand, context: RunContext): Promise<Answer> {
  const { ssh, signal, change, unreachable } = context;
  const capture = context.newCapture();
  const hashes: Partial<Record<StreamName, Hash>> = {};
  let size = 0;
  const sink: OutputSink = {
    write(stream, chunk) {
      hashes[stream] = (hashes[stream] ?? createHash("sha256")).update(chunk);
      size += chunk.length;
      capture.write(stream, chunk);
    },
  };
  const ending = unreachable.get(host) ?? (await ssh.run(host, command, { sink, signal, change }));
  const summary = describeEnding(ending, signal);
  const digests = [hashes.stdout, hashes.stderr].map((hash) => hash?.digest("base64"));
  const likeness = JSON.stringify([summary.status, summary.exitCode, anonymous(summary.notes, host), digests]);
  return { host, summary, capture, size, likeness };
}

/** Notes without their host's name, so that hosts in the same trouble fold together. */
export function anonymous(notes: string[], host: string): string[] {
  if (notes.length === 0) return notes;
  const name = new RegExp(`(?<![\\w-])${host.replace(/[.+]/g, "\\$&")}(?![\\w-])`, "g");
  return notes.map((note) => note.replace(name, "HOST"));
}
