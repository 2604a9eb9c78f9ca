import type { Ending, OutputSink, StreamName } from "../../core/process.ts";
import { clip, shellJoin, visible } from "../../core/text.ts";
import { describeEnding } from "../../runtime/endings.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { fanOut } from "../ssh/fleet.ts";
import { findingsOf } from "./findings.ts";
import { fleetText } from "./fleet-text.ts";
import { hostText } from "./host-text.ts";
import { parseReadings } from "./parse/readings.ts";
import { type HostCheckData, LOCAL, type Report, type Unchecked } from "./report.ts";
import { SCRIPT } from "./script.ts";

const MAX_OUTPUT_CHARACTERS = 4_000_000;
/** For the table's summary lines and the result's markers. */
const RESERVED_CHARACTERS = 400;

interface Checked {
  entry: Report | Unchecked;
  ending: Ending;
}

export async function checkHosts(hosts: string[] | undefined, context: RunContext): Promise<Outcome> {
  if (!hosts || hosts.length === 1) {
    const { entry, ending } = await checkOne(hosts?.[0], context);
    const data: HostCheckData = { hosts: [entry] };
    if (!("error" in entry)) return { text: hostText(entry), data };
    return ending.kind === "exited" ? { status: "failed", text: entry.error, data } : { ending, data };
  }

  const entries = (await fanOut(hosts, context, (host) => checkOne(host, context))).map(({ entry }) => entry);
  const data: HostCheckData = { hosts: entries };
  return {
    text: fleetText(entries, context.settings.output.max_characters - RESERVED_CHARACTERS),
    full: () =>
      entries.map((entry) => ("error" in entry ? `${entry.host}: ${entry.error}` : hostText(entry))).join("\n\n\n"),
    notes: ["Each host's whole report is in the stored output."],
    data,
    ...(entries.every((entry) => "error" in entry) && { status: "error", fault: "unreachable" }),
  };
}

async function checkOne(name: string | undefined, { local, ssh, signal, output }: RunContext): Promise<Checked> {
  const host = name ?? LOCAL;
  const { sink, streams } = collector();
  const options = { sink, signal, change: false };
  // Through sh, whatever the login shell is.
  const script = shellJoin(["sh", "-c", SCRIPT]);
  const ending = await (name ? ssh.run(name, { script }, options) : local.run({ kind: "script", script }, options));
  if (ending.kind !== "exited")
    return { ending, entry: { host, error: describeEnding(ending, signal).notes[0] ?? "" } };

  const redact = (text: string): string => output.redactor.text(text);
  const readings = parseReadings(streams.stdout, redact);
  if (readings) return { ending, entry: { host, findings: findingsOf(readings), ...readings } };
  const said = clip(visible(redact(streams.stderr || streams.stdout)).trim(), 500);
  const error = `The check needs a POSIX sh, and ${host} did not run it (exit code ${ending.code}).${said && ` It said: ${said}`}`;
  return { ending, entry: { host, error } };
}

/** The script's output is for the parser alone, so it is neither digested nor stored. */
function collector(): { sink: OutputSink; streams: Record<StreamName, string> } {
  const streams = { stdout: "", stderr: "" };
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  const write: OutputSink["write"] = (stream, chunk) => {
    if (streams[stream].length > MAX_OUTPUT_CHARACTERS) return;
    streams[stream] += typeof chunk === "string" ? chunk : decoders[stream].decode(chunk, { stream: true });
  };
  return { sink: { write }, streams };
}
