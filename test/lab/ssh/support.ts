import { readdirSync, readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { approve, sandbox } from "../../support/sandbox.ts";
import { startRelay } from "../components/relay.ts";

/** A runtime on this SSH configuration. `run` approves whatever asks. */
export async function client(config_file, { ssh = {}, env = {} } = {}) {
  const box = sandbox({ config: { ssh: { config_file, ...ssh } }, env });
  const runtime = await box.runtime();
  const run = (host, command, args = {}, options = {}) =>
    runtime.call("ssh_execute", { host, command, ...args }, { ...approve, ...options });
  return { box, runtime, run };
}

export async function relayTo(server, delayMs = 0) {
  const relay = await startRelay({ port: server.port, hostname: server.hostname, delayMs });
  onTestFinished(relay.stop);
  return relay;
}

/** The command lines of the lab's live processes that fit a pattern. */
export function processes(pattern) {
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
    } catch {
      return "";
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(commandLine)
    .filter((line) => pattern.test(line));
}

export const SSH_CLIENT = /^\S*\/ssh -T /;
export const LANE_SHELL = /^sh -c eval .* opsbelt$/;
/** For `expect.poll`: long enough for a busy machine. */
export const SOON = { timeout: 20_000, interval: 50 };
