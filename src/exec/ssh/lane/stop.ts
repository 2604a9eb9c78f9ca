import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../../../core/process.ts";

const POLL_MS = 40;
const GRACE_MS = { read: 400, change: 5_000, terraform: 120_000, kill: 1_000 };
const HOLDS_STATE_LOCK = /^(terraform|tofu)$/;

export interface RemoteProcess {
  pid: string;
  session: string;
  name: string;
}

/** A running command's processes on a host. */
export interface RemoteTree {
  /** Rejects when the host does not answer. */
  members(): Promise<RemoteProcess[]>;
  send(signal: "INT" | "TERM" | "KILL", members: RemoteProcess[]): void;
}

/** Interrupts the processes, then terminates and kills those that stay: the same steps as for a local command. */
export async function stopRemoteTree(
  tree: RemoteTree,
  members: RemoteProcess[],
  { change, script }: { change: boolean; script: string },
): Promise<Ending & { kind: "stopped" }> {
  const terraform = members.some(({ name }) => HOLDS_STATE_LOCK.test(name));
  const grace = change ? GRACE_MS.change : GRACE_MS.read;
  // Interrupted, a shell with no trap could go on to its next command.
  const isPlainShell = ({ pid, session, name }: RemoteProcess): boolean =>
    pid === session && /^(ba)?sh$/.test(name) && !/\btrap\b/.test(script);
  const shells = members.filter(isPlainShell);
  tree.send("TERM", shells);

  let left = members.filter((member) => !shells.includes(member));
  const steps = [
    ["INT", terraform ? GRACE_MS.terraform : grace],
    ["TERM", grace / 2],
    ["KILL", GRACE_MS.kill],
  ] as const;
  for (const [signal, patience] of steps) {
    tree.send(signal, left);
    const end = Date.now() + patience;
    for (left = await tree.members(); left.length > 0 && Date.now() < end; left = await tree.members()) {
      if (signal === "KILL") tree.send(signal, left);
      await sleep(POLL_MS);
    }
    if (left.length === 0) break;
  }
  const stayed = left.slice(0, 10).map(({ name, pid }) => `${name} (pid ${pid})`);
  const notes = [
    ...(terraform ? ["Terraform was interrupted. Check its state, and its lock, before the next run."] : []),
    ...(left.length > 0 ? [`Could not stop: ${stayed.join(", ")}.`] : []),
  ];
  return { kind: "stopped", certain: left.length === 0, notes };
}
