import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { run, scratch } from "../../test/lab/components/process.ts";
import { startRelay } from "../../test/lab/components/relay.ts";
import { writeSshConfig } from "../../test/lab/components/ssh-config.ts";
import { startSshd } from "../../test/lab/components/sshd.ts";
import { connect } from "../harness/mcp.ts";
import { median, medians, mediansOf, mustContain, peakRssMb, timed } from "../harness/measure.ts";
import { opsbelt } from "../harness/ours.ts";
import { mcpSshManager, sshMcp } from "../harness/peers.ts";
import type { Row, Suite, Target } from "../harness/rows.ts";

const COMMAND = "uname -s";
const ANSWER = "Linux";
const BURST = 10;
const PEERS = ["ssh-mcp", "mcp-ssh-manager", "ssh with ControlMaster"] as const;

type Report = (row: Row) => void;
type Contestants = Record<"ours" | (typeof PEERS)[number], () => Promise<unknown>>;

const suite: Suite = async (report) => {
  const sshd = await startSshd();
  const relay = await startRelay({ port: sshd.port, delayMs: 20 });
  await oneHost(report, relay.port, sshd.port);
  await firstCommand(report, relay.port);
  await fleets(report, relay.port);
  await relay.stop();
  await sshd.stop();
};

async function oneHost(report: Report, farPort: number, nearPort: number): Promise<void> {
  const far = await contest(1, farPort);
  compare(report, "SSH command, 40 ms, back to back", await backToBack(far.contestants, 3), [{ times: 2.5 }]);
  const paused = await medians(far.contestants, { rounds: 11, warmUp: 1, pauseMs: 250 });
  compare(report, "SSH command, 40 ms, after a pause", paused, [{ times: 1.8 }]);
  await far.close();

  const near = await contest(1, nearPort);
  const note = "neither SSH peer sets TCP_NODELAY, which explains most of their time.";
  compare(report, "SSH command, loopback", await backToBack(near.contestants, 9), [{ times: 8 }], note);
  await near.close();
}

async function firstCommand(report: Report, port: number): Promise<void> {
  const config_file = writeSshConfig({ h0: { port } });
  const product = opsbelt({ config: { ssh: { config_file } } });
  const afterStart = (idleMs: number) => async (): Promise<number> => {
    const server = await product.mcp();
    await server.client.listTools();
    if (idleMs > 0) await sleep(idleMs);
    const call = async (): Promise<string> =>
      mustContain(await server.call("ssh_execute", { command: COMMAND }), ANSWER);
    return timed(call).finally(server.close);
  };
  const ssh = (): Promise<number> =>
    timed(async () => mustContain(await run(["ssh", "-F", config_file, "h0", COMMAND]), ANSWER));
  const contestants = { "straight after tools/list": afterStart(0), "half a second later": afterStart(500), ssh };
  const { ssh: value, ...ours } = await mediansOf(contestants, { rounds: 11, warmUp: 1, pauseMs: 400 });
  for (const [when, time] of Object.entries(ours)) {
    report({
      work: `First SSH command, 40 ms, ${when}`,
      ours: time,
      peer: { name: "ssh", value },
      target: { times: 1 / 1.05 },
    });
  }
}

async function fleets(report: Report, port: number): Promise<void> {
  const fifty = await contest(50, port);
  const cold = await medians(fifty.contestants, { rounds: 1, warmUp: 0 });
  compare(
    report,
    "50 hosts, cold, 40 ms",
    cold,
    [],
    "one reading. OpenSSH's key exchange is stronger, and costs more.",
  );
  const warm = await medians(fifty.contestants, { rounds: 9, pauseMs: 400 });
  compare(report, "50 hosts, warm, 40 ms", warm, [{ times: 1 }, { times: 1 }, { times: 1 }]);
  await fifty.close();

  const { server, ask } = await ourFleet(200, port);
  report({ work: "200 hosts, cold, 40 ms", ours: await timed(ask) });
  const times = await medians({ ours: ask }, { rounds: 5, warmUp: 1, pauseMs: 1_000 });
  report({
    work: "200 hosts, warm, 40 ms",
    ours: times.ours,
    note: "the hosts share this machine's cores with the client.",
  });
  report({ work: "200 hosts, opsbelt's peak memory", unit: "MB", ours: peakRssMb(server.pid) });
  const note = "proportional set size, which counts shared pages once.";
  report({ work: "200 hosts, its ssh processes' memory", unit: "MB", ours: childrenPssMb(server.pid), note });
  await server.close();
}

/** Every contestant, ready to run the command on this many hosts behind one port. */
async function contest(count: number, port: number) {
  const { server, ask, names, config_file } = await ourFleet(count, port);
  const hosts = names.map((name) => ({ name, port }));
  const [first, second] = [await connect(sshMcp(hosts)), await connect(mcpSshManager(hosts))];
  const ssh = [
    "ssh",
    "-F",
    config_file,
    "-oControlMaster=auto",
    "-oControlPersist=600",
    "-S",
    join(scratch("mux"), "%n"),
  ];
  const onAll = (one: (host: string) => Promise<string>) => () =>
    Promise.all(names.map(async (host) => mustContain(await one(host), ANSWER)));
  const contestants: Contestants = {
    ours: ask,
    "ssh-mcp": onAll((profile) => first.call("run-command", { command: COMMAND, profile })),
    "mcp-ssh-manager": onAll((host) => second.call("ssh_execute", { command: COMMAND, server: host })),
    "ssh with ControlMaster": onAll((host) => run([...ssh, host, COMMAND])),
  };
  async function close(): Promise<void> {
    await Promise.all([server, first, second].map((each) => each.close()));
    for (const host of names) await run([...ssh, "-O", "exit", host]);
  }
  return { contestants, close };
}

async function ourFleet(count: number, port: number) {
  const names = Array.from({ length: count }, (_, index) => `h${index}`);
  const config_file = writeSshConfig(Object.fromEntries(names.map((name) => [name, { port }])));
  const server = await opsbelt({ config: { ssh: { config_file, groups: { all: names } } } }).mcp();
  async function ask(): Promise<void> {
    const text = mustContain(await server.call("ssh_execute", { command: COMMAND, host: "all" }), ANSWER);
    mustContain(text, count > 1 ? `${count} ok` : "[exit_code=0]");
  }
  return { server, ask, names, config_file };
}

/** Contestants take turns at a burst, so that no call finds the host rested by another's turn. */
function backToBack(contestants: Contestants, rounds: number): Promise<Record<keyof Contestants, number>> {
  const burst = (work: () => unknown) => async (): Promise<number> => {
    const samples: number[] = [];
    for (let call = 0; call <= BURST; call++) samples.push(await timed(work));
    return median(samples.slice(1));
  };
  const bursts = Object.entries(contestants).map(([name, work]) => [name, burst(work)]);
  return mediansOf(Object.fromEntries(bursts), { rounds, warmUp: 1 });
}

/** A row for each peer. Targets are in the order of `PEERS`. */
function compare(
  report: Report,
  work: string,
  times: Record<keyof Contestants, number>,
  targets: Target[],
  note?: string,
): void {
  for (const [index, name] of PEERS.entries()) {
    const peer = { name, value: times[name] };
    report({ work, ours: times.ours, peer, target: targets[index], note: index === 0 ? note : undefined });
  }
}

function childrenPssMb(pid: number): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  const pssKb = (child: string): number =>
    Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${child}/smaps_rollup`, "utf8"))?.[1]);
  return children.reduce((sum, child) => sum + pssKb(child), 0) / 1024;
}

export default suite;
