import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../core/process.ts";

export const BACKGROUND_NOTE = "A background process that it started is still running. Its further output is not kept.";

const POLL_MS = { first: 5, most: 100 };
const GRACE_MS = { read: 400, change: 3_000, terraform: 120_000, kill: 1_000 };

export interface TreeMember {
  pid: number | string;
  /** Equal to `pid` for the process that the command began as. */
  session: number | string;
  name: string;
}

/** A running command's processes, here or on a host. */
export interface Tree<Member extends TreeMember> {
  members(): Member[] | Promise<Member[]>;
  /** Whether this shell was given its commands with `-c`, where the system tells that. */
  takesText(shell: Member): boolean;
  send(signal: "INT" | "TERM" | "KILL", members: Member[]): void;
}

/** Interrupts every process of a command, then terminates and kills those that stay. `script` is absent for an argv. */
export async function stopTree<Member extends TreeMember>(
  tree: Tree<Member>,
  members: Member[],
  { change, script }: { change: boolean; script?: string | undefined },
): Promise<Ending & { kind: "stopped" }> {
  // Interrupted, a shell with no trap could go on to its next command, so it is ended at once.
  const hasPlainShell = script !== undefined && !/\btrap\b/.test(script);
  // Subshells and `sh -c` run the same text. A script in a file may have a trap that cannot be seen from here.
  const runsTheText = (member: Member): boolean => member.pid === member.session || tree.takesText(member);
  const shells = members.filter((member) => hasPlainShell && /^(ba)?sh$/.test(member.name) && runsTheText(member));
  const others = members.filter((member) => !shells.includes(member));
  tree.send("TERM", shells);
  // Exactly one interrupt each: a second makes Terraform quit without releasing its lock.
  tree.send("INT", others);

  const grace = change ? GRACE_MS.change : GRACE_MS.read;
  const terraform = members.some(holdsStateLock);
  let left = await waitForEnd(tree, terraform ? GRACE_MS.terraform : grace);
  const notes = terraform ? [lockNote(left.some(holdsStateLock))] : [];
  if (left.length > 0) {
    tree.send("TERM", left);
    left = await waitForEnd(tree, grace / 2);
  }
  if (left.length > 0) left = await waitForEnd(tree, GRACE_MS.kill, (stayed) => tree.send("KILL", stayed));

  const stayed = left.slice(0, 10).map(({ name, pid }) => `${name} (pid ${pid})`);
  if (left.length > 0) notes.push(`Could not stop: ${stayed.join(", ")}.`);
  return { kind: "stopped", certain: left.length === 0, notes };
}

async function waitForEnd<Member extends TreeMember>(
  tree: Tree<Member>,
  ms: number,
  onStay?: (members: Member[]) => void,
): Promise<Member[]> {
  const end = Date.now() + ms;
  for (let pause = POLL_MS.first; ; pause = Math.min(pause * 2, POLL_MS.most)) {
    const left = await tree.members();
    if (left.length === 0 || Date.now() >= end) return left;
    onStay?.(left);
    await sleep(pause);
  }
}

function holdsStateLock({ name }: TreeMember): boolean {
  return name === "terraform" || name === "tofu";
}

function lockNote(killed: boolean): string {
  return killed
    ? "Terraform did not end after an interrupt and was killed. Its state may still be locked: see terraform force-unlock."
    : "Terraform was interrupted once and given time to release its state lock. Check the state before the next run.";
}
