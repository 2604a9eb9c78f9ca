import { createHash, type Hash } from "node:crypto";
import type { OutputSink, StreamName } from "../../core/process.ts";
import type { SshCommand } from "../../exec/ssh/host.ts";
import type { Capture } from "../../output/capture.ts";
import { describeEnding, type EndingSummary } from "../../runtime/endings.ts";
import type { RunContext } from "../../runtime/tool.ts";

const ADDRESS = /\S+ port \d+|(?<=resolve hostname )[^\s:]+|(?<=@)\S+(?=: Permission denied)/g;

/** What one host of a fleet said. All of it is redacted. */
export interface Answer {
  host: string;
  summary: EndingSummary;
  capture: Capture;
  /** The size of its output. */
  size: number;
  /** The same for answers that are the same in every byte, however long. */
  likeness: string;
}

/** Hosts that answer alike share the first one's capture, which `captures` holds by likeness. */
export async function answerOf(
  host: string,
  command: SshCommand,
  context: RunContext,
  captures: Map<string, Capture>,
): Promise<Answer> {
  const { ssh, output, signal, change, unreachable } = context;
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
  const described = describeEnding(ending, signal);
  const summary = { ...described, notes: described.notes.map((note) => output.redactor.text(note)) };
  const digests = [hashes.stdout, hashes.stderr].map((hash) => hash?.digest("base64"));
  const likeness = JSON.stringify([summary.status, summary.exitCode, anonymous(summary.notes, host), digests]);
  const first = captures.get(likeness);
  // With room for all of it, a copy is closed without being digested or stored.
  if (first) capture.finish(Number.MAX_SAFE_INTEGER);
  else captures.set(likeness, capture);
  return { host, summary, capture: first ?? capture, size, likeness };
}

/** Notes without their host's name and address, so that hosts in the same trouble fold together. */
export function anonymous(notes: string[], host: string): string[] {
  if (notes.length === 0) return notes;
  const name = new RegExp(`(?<![\\w-])${RegExp.escape(host)}(?![\\w-])`, "g");
  return notes.map((note) => note.replace(ADDRESS, "HOST").replace(name, "HOST"));
}

/** In a word or two: "ok", "failed", "unreachable", "timed out". */
export function stateOf({ status, fault, outcome }: EndingSummary): string {
  if (status !== "error") return status;
  if (outcome === "unknown") return "outcome unknown";
  return fault === "timeout" ? "timed out" : (fault ?? "error");
}
