import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../../core/process.ts";
import { type ProcessInfo, ProcessTree } from "./process-tree.ts";

const POLL_MS = 25;
const GRACE_MS = { read: 400, change: 3_000, terraform: 120_000, kill: 1_000 };
const HOLDS_STATE_LOCK = /^(terraform|tofu)$/;

interface StopOptions {
  change: boolean;
  /** The leader is a shell with no trap. Interrupted, it could go on to its next command, so it is ended at once. */
  plainShell: boolean;
}

/** Interrupts every process that a command started, then terminates and kills those that stay. */
export async function stopTree(leader: number, { change, plainShell }: StopOptions): Promise<Ending> {
  const tree = new ProcessTree(leader);
  const members = tree.members();
  const terraform = members.some(({ name }) => HOLDS_STATE_LOCK.test(name));
  const grace = change ? GRACE_MS.change : GRACE_MS.read;

  // Exactly one interrupt each: a second makes Terraform quit without releasing its lock.
  for (const member of members) {
    const isShell = plainShell && member.pid === leader && /^(ba)?sh$/.test(member.name);
    send(member, isShell ? "SIGTERM" : "SIGINT");
  }
  let left = await waitForEnd(tree, terraform ? GRACE_MS.terraform : grace);
  const notes = terraform ? [lockNote(left.some(({ name }) => HOLDS_STATE_LOCK.test(name)))] : [];

  for (const member of left) send(member, "SIGTERM");
  if (left.length > 0) left = await waitForEnd(tree, grace / 2);
  if (left.length > 0) left = await waitForEnd(tree, GRACE_MS.kill, "SIGKILL");
  if (left.length > 0) notes.push(`Could not stop: ${left.map(({ name, pid }) => `${name} (pid ${pid})`).join(", ")}.`);
  return { kind: "stopped", certain: left.length === 0, notes };
}

async function waitForEnd(tree: ProcessTree, ms: number, repeat?: NodeJS.Signals): Promise<ProcessInfo[]> {
  const end = Date.now() + ms;
  for (let pause = POLL_MS / 5; ; pause = Math.min(pause * 2, POLL_MS * 4)) {
    const left = tree.members();
    if (left.length === 0 || Date.now() >= end) return left;
    if (repeat) for (const member of left) send(member, repeat);
    await sleep(pause);
  }
}

function send({ pid }: ProcessInfo, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended, or belongs to another user. Whatever stays is reported.
  }
}

function lockNote(killed: boolean): string {
  return killed
    ? "Terraform did not end after an interrupt and was killed. Its state may still be locked: see terraform force-unlock."
    : "Terraform was interrupted once and given time to release its state lock. Check the state before the next run.";
}
