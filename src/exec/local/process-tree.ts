import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Tree } from "../stop.ts";

interface ProcessInfo {
  pid: number;
  parent: number;
  /** Its session where the system tells it, else its process group. */
  session: number;
  name: string;
}

/** The live processes that a session leader started, including those that left its group or its session. */
export class ProcessTree implements Tree<ProcessInfo> {
  readonly #leader: number;
  // Remembered between looks: a child that outlives its parent loses the link to it.
  #known = new Set<number>();

  constructor(leader: number) {
    this.#leader = leader;
  }

  members(): ProcessInfo[] {
    const all = process.platform === "linux" ? listFromProc() : listFromPs();
    const found = all.filter(({ pid, session }) => session === this.#leader || this.#known.has(pid));
    const pids = new Set(found.map(({ pid }) => pid));
    for (const member of found) {
      for (const child of all.filter(({ pid, parent }) => parent === member.pid && !pids.has(pid))) {
        found.push(child);
        pids.add(child.pid);
      }
    }
    this.#known = pids;
    return found;
  }

  takesText({ pid }: ProcessInfo): boolean {
    return procFile(String(pid), "cmdline").split("\0", 3).includes("-c");
  }

  send(signal: string, members: ProcessInfo[]): void {
    for (const { pid } of members) {
      try {
        process.kill(pid, `SIG${signal}`);
      } catch {
        // It has ended, or belongs to another user. Whatever stays is reported.
      }
    }
  }
}

function listFromProc(): ProcessInfo[] {
  return readdirSync("/proc").flatMap((entry) => {
    const [, name = "", state, parent, session] =
      /^\d+ \((.*)\) (\S) (\d+) \d+ (\d+)/s.exec(procFile(entry, "stat")) ?? [];
    return state && state !== "Z" ? { pid: Number(entry), parent: Number(parent), session: Number(session), name } : [];
  });
}

function procFile(entry: string, name: string): string {
  try {
    return /^\d/.test(entry) ? readFileSync(`/proc/${entry}/${name}`, "latin1") : "";
  } catch {
    return ""; // It ended between the listing and the read.
  }
}

function listFromPs(): ProcessInfo[] {
  const listing = execFileSync("/bin/ps", ["-axco", "pid=,ppid=,pgid=,state=,comm="], { encoding: "utf8" });
  return [...listing.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)].map(
    ([, pid, parent, group, name]) => ({
      pid: Number(pid),
      parent: Number(parent),
      session: Number(group),
      name: name ?? "",
    }),
  );
}
