import { clip } from "../../core/text.ts";
import { mix } from "./scanner.ts";
import type { Severity } from "./severity.ts";
import type { Template } from "./templates.ts";
import { ThreadDump } from "./threads.ts";

/** What a line can be in a stack trace. The last three open one. */
export type Role = "none" | "indented" | "call" | "cause" | "frame" | "python" | "go";

/** A frame's indentation may follow a prefix that a log collector gave to every line. */
const INDENT = String.raw`(?:^\s|[:|Z\]] ?\t|[:|Z\]] \s|#011)\s*`;
const FRAMES = [
  String.raw`at (?:async |new )?[^\s(]+(?: \[as \w+\])?(?: ?\(.*\)|:\d+)`,
  String.raw`File ".*", line \d`,
  String.raw`\.\.\. \d+ (?:more|common)`,
  "- +(?:locked|waiting|parking|blocked|eliminated) ",
  String.raw`java\.lang\.Thread\.State`,
  String.raw`\S+\.go:\d+(?: \+0x\w+)?$`,
  String.raw`from \S+:\d+:in `,
  String.raw`\d+: \S+::`,
];
const FRAME = new RegExp(String.raw`${INDENT}(?:${FRAMES.join("|")})|^#\d+ +(?:0x|/|\{main)`);
const INDENTED = new RegExp(`${INDENT}\\S`);
const BARE_EXCEPTION = /^(?:\S+ +\| )?[\w.$]*(?:Exception|Error|Throwable)\b|\]: [\w.$]+(?:Exception|Error)\b/;
const MOST_TRACES = 300;
const MOST_LINES = 240;
const LINE_WIDTH = 300;

export function roleOf(line: string): Role {
  const start = line.slice(0, LINE_WIDTH).replace(/\s{8,}/g, "        ");
  if (FRAME.test(start)) return "frame";
  if (start.endsWith("Traceback (most recent call last):")) return "python";
  if (/goroutine \d+ \[.*\]:$/.test(start)) return "go";
  if (/(?:^\s*|[:|Z\]]\s+)(?:Caused by|Suppressed): /.test(start)) return "cause";
  if (/(?:^| )(?:[\w./*()-]+\([^()]*\)$|created by )/.test(start) && !/^\s/.test(start)) return "call";
  return INDENTED.test(start) ? "indented" : "none";
}

export interface SeenLine {
  text: string;
  line: number;
  template: Template | undefined;
}

export interface TraceLine {
  text: string;
  isFrame: boolean;
}

export interface Trace {
  lines: TraceLine[];
  line: number;
  count: number;
  severity: Severity;
  /** The templates of its message lines. Their own counts leave out what the trace stands for. */
  messages: Set<Template | undefined>;
}

interface OpenTrace {
  kind: Role;
  messages: SeenLine[];
  lines: TraceLine[];
  line: number;
  hash: number;
}

/** Keeps stack traces together, and folds those with the same frames. */
export class Traces {
  readonly byHash = new Map<number, Trace>();
  readonly threads = new ThreadDump();
  open: OpenTrace | undefined;

  /** Starts a trace under the two lines before it, as far as they belong to it. */
  begin(kind: Role, line: number, earlier: SeenLine | undefined, last: SeenLine | undefined): void {
    const isProblem = (seen: SeenLine | undefined): seen is SeenLine => (seen?.template?.severity ?? 0) >= 2;
    const messages = last && (kind === "frame" || isProblem(last)) ? [last] : [];
    if (kind === "frame" && last && isProblem(earlier) && BARE_EXCEPTION.test(last.text)) messages.unshift(earlier);
    const lines = messages.map(({ text }) => ({ text: clip(text, 2 * LINE_WIDTH), isFrame: false }));
    this.open = { kind, messages, lines, line: messages[0]?.line ?? line, hash: 0 };
  }

  /** Whether the line belongs to the open trace. If not, the trace is closed. */
  extend(seen: SeenLine, hash: number): boolean {
    const { open } = this;
    if (!open) return false;
    const role = seen.template?.role ?? roleOf(seen.text);
    const isFrame =
      role === "frame" || (role === "indented" && open.kind === "python") || (role === "call" && open.kind === "go");
    if (isFrame || role === "cause" || (role === open.kind && open.hash === 0)) {
      if (open.lines.length >= MOST_LINES) open.lines.splice(MOST_LINES / 2, MOST_LINES / 4);
      open.lines.push({ text: clip(seen.text, LINE_WIDTH), isFrame });
      open.hash = mix(open.hash, hash) | 1;
      return true;
    }
    // Python names the exception last.
    const isException = open.kind === "python" && role !== "python" && /\S/.test(seen.text);
    if (isException) {
      open.lines.push({ text: clip(seen.text, 2 * LINE_WIDTH), isFrame: false });
      open.messages.push(seen);
      if (seen.template) seen.template.count++;
    }
    this.close();
    return isException;
  }

  close(): void {
    if (!this.open) return;
    const { messages, lines, line, hash } = this.open;
    this.open = undefined;
    const templates = messages.map((message) => message.template);
    const isThread = this.threads.add(lines, line);
    let trace = this.byHash.get(hash);
    if (!isThread && !trace && this.byHash.size < MOST_TRACES) {
      const severity = Math.max(3, ...templates.map((template) => template?.severity ?? 0)) as Severity;
      trace = { lines: condense(lines, 12), line, count: 0, severity, messages: new Set(templates) };
      this.byHash.set(hash, trace);
    }
    if (trace && !isThread) trace.count++;
    for (const template of templates) if (template && (isThread || trace?.messages.has(template))) template.count--;
  }
}

/** Keeps the messages, and of each run of frames both ends: languages differ on which is the innermost. */
export function condense(lines: readonly TraceLine[], frames: number): TraceLine[] {
  const kept: TraceLine[] = [];
  for (let at = 0; at < lines.length;) {
    let end = at + 1;
    while (lines[at]?.isFrame && lines[end]?.isFrame) end++;
    const run = lines.slice(at, end);
    const isPython = run[0]?.text.includes('File "');
    const [first, last] = isPython ? [Math.floor(frames / 2), frames + 1] : [frames, Math.floor(frames / 2)];
    if (run.length <= first + last + 1) kept.push(...run);
    else kept.push(...run.slice(0, first), { text: "    …", isFrame: true }, ...run.slice(run.length - last));
    at = end;
  }
  const most = 4 * frames + 4;
  return kept.length <= most
    ? kept
    : [...kept.slice(0, most / 2), { text: "    …", isFrame: true }, ...kept.slice(-most / 2)];
}
