import { clip } from "../../core/text.ts";
import { fitting, sizeOf } from "../strings.ts";
import type { Focus } from "./focus.ts";
import type { TraceLine } from "./traces.ts";

/** Threads in one state, with the same frames, that wait for the same lock. */
interface ThreadGroup {
  lines: string[];
  line: number;
  state: string;
  names: string[];
  count: number;
  awaits: string | undefined;
}

const STATE = /\b(BLOCKED|RUNNABLE|TIMED_WAITING|WAITING|NEW|TERMINATED)\b/;
const LOCK_LINE = /^\s*- /;
const MOST_GROUPS = 500;
const MOST_NAMES = 200;
const MOST_LOCKS = 20_000;

/** A Java thread dump: who is in which state, and who holds the lock that the blocked threads want. */
export class ThreadDump {
  count = 0;
  readonly #states = new Map<string, number>();
  readonly #groups = new Map<string, ThreadGroup>();
  readonly #holders = new Map<string, { name: string; group: ThreadGroup }>();

  /** Whether these lines are a thread's. */
  add(trace: readonly TraceLine[], line: number): boolean {
    const name = /^"([^"]{0,200})"/.exec(trace[0]?.text ?? "")?.[1];
    const state = name === undefined ? undefined : STATE.exec(`${trace[1]?.text} ${trace[0]?.text}`)?.[1];
    if (name === undefined || state === undefined) return false;
    this.count++;
    this.#states.set(state, (this.#states.get(state) ?? 0) + 1);
    const lines = trace.map(({ text }) => text).filter((text, index) => index < 30 || LOCK_LINE.test(text));
    const stack = lines.slice(1).join("\n");
    const awaits = /- +(?:waiting to (?:re-)?lock|blocked on).*?(0x\w+|@\w+)/.exec(stack)?.[1];
    const key = `${state} ${awaits} ${stack.replace(/0x\w+|@\w+/g, "")}`;
    const group = this.#groups.get(key) ?? { lines, line, state, names: [], count: 0, awaits };
    if (this.#groups.size < MOST_GROUPS * (awaits ? 2 : 1)) this.#groups.set(key, group);
    if (++group.count <= MOST_NAMES) group.names.push(name);
    for (const [, lock = ""] of stack.matchAll(/- locked .*?(0x\w+|@\w+)/g)) {
      // A thread in Object.wait() lists the monitor that it has let go of.
      const isReleased = stack.includes(`waiting on <${lock}>`);
      if (!isReleased && this.#holders.size < MOST_LOCKS) this.#holders.set(lock, { name, group });
    }
    return true;
  }

  describe(room: number, focus: Focus | undefined): string[] {
    const all = [...this.#groups.values()];
    const chosen = all.filter((group) => focus?.find([...group.lines, ...group.names].join(" ")) !== -1);
    const wanted = chosen.length > 0 ? chosen : all;
    const holders = wanted.flatMap(({ awaits }) => this.#holders.get(awaits ?? "")?.group ?? []);
    const rank = (group: ThreadGroup): number => (group.state === "BLOCKED" ? 0 : holders.includes(group) ? 1 : 2);
    const groups = [...new Set([...wanted, ...holders])].sort((a, b) => rank(a) - rank(b) || b.count - a.count);
    const heading = `Threads: ${this.count} (${[...this.#states].map(([state, count]) => `${state} ${count}`).join(", ")})`;
    let lines: string[] = [];
    for (const frames of [20, 8, 3, 1]) {
      lines = [heading, ...groups.flatMap((group) => this.#group(group, frames))];
      if (sizeOf(lines) <= room) return lines;
    }
    return fitting([...fitting(lines, room - 30), "… more threads are left out"], room);
  }

  #group({ lines, line, names, count, awaits }: ThreadGroup, frames: number): string[] {
    const [head = "", ...stack] = lines;
    const holder = this.#holders.get(awaits ?? "")?.name;
    const others = clip(names.slice(1).join(", "), awaits ? 400 + 100 * frames : 40 + 10 * frames);
    return [
      `L${line}${count > 1 ? ` ×${count}` : ""} ${frames > 3 ? head : head.replace(/ (?:os_prio|prio|cpu|elapsed|tid|nid)=\S+/g, "")}`,
      ...stack.filter((text, index) => index <= frames || LOCK_LINE.test(text)),
      ...(holder === undefined ? [] : [`  lock ${awaits} is held by "${holder}"`]),
      ...(count > 1 ? [`  same stack: ${others}`] : []),
    ];
  }
}
