import { setTimeout as sleep } from "node:timers/promises";
import type { Ending, RunOptions } from "../../core/process.ts";
import { type Route, SshClient, userSocket } from "./client/client.ts";
import { commandExited, diagnose, loggedIn, RETRIES, retryPauseMs, unanswered } from "./client/diagnose.ts";

const JOINED_MASTER = /^debug\d: mux_client_request_session: master session id/m;
const MAX_COMPLAINT_CHARACTERS = 16_000;

/** Sends a command as written, as `ssh HOST COMMAND` does: for Windows, network devices and forced commands. */
export async function runPlain(route: Route, script: string, options: RunOptions, retry = 0): Promise<Ending> {
  const { name } = route.profile;
  const { sink, signal } = options;
  if (signal.aborted) return { kind: "unreachable", message: unanswered(name, signal) };
  const socket = userSocket(route.profile);
  const client = new SshClient(route, script, "DEBUG2", socket ? { socket, master: false } : undefined);
  const { stdin, stdout, stderr } = client.child;
  let sent = false;
  const wasSent = (): boolean => {
    sent ||= loggedIn(client.log()) || JOINED_MASTER.test(client.log());
    return sent;
  };
  let complaint = "";
  stdin.end();
  stdout.on("data", (chunk: Buffer) => sink.write("stdout", chunk));
  stderr.on("data", (chunk: Buffer) => {
    if (wasSent()) sink.write("stderr", chunk);
    else complaint = (complaint + chunk).slice(-MAX_COMPLAINT_CHARACTERS);
  });
  const code = await new Promise<number | undefined>((resolve) => {
    const stop = (): void => resolve(undefined);
    signal.addEventListener("abort", stop);
    client.ended.then(resolve).finally(() => signal.removeEventListener("abort", stop));
  });
  // A master that does not answer may still pass the command on.
  const mayHaveRun = wasSent() || (code === undefined && socket !== undefined);
  const log = code === 255 ? client.log() : "";
  client.kill();

  if (code === undefined) {
    const notes = [`${name} takes commands only as written, so opsbelt can close the connection but not stop them.`];
    return mayHaveRun
      ? { kind: "stopped", certain: false, notes }
      : { kind: "unreachable", message: unanswered(name, signal) };
  }
  if (commandExited(code, () => log)) return { kind: "exited", code };
  if (mayHaveRun) return { kind: "lost", message: `The connection to ${name} ended without an exit code.` };
  const { cause, fix, crowded } = diagnose(route.profile, `${complaint}\n${log}`);
  if (!crowded || retry === RETRIES) return { kind: "unreachable", message: `${cause} ${fix}` };
  await sleep(retryPauseMs(retry));
  return runPlain(route, script, options, retry + 1);
}
