import type { Report } from "./report.ts";
import { tooComplex } from "./shell/parser.ts";
import { Scope } from "./shell/scope.ts";

const MAX_DEPTH = 64;

/** Where a command stands: inside which wrappers, on which machine, with which variables and input. */
export interface Frame {
  report: Report;
  scope: Scope;
  /** The text that the positions of the current script point into. */
  source: string;
  /** `maybe-sh` is a nested shell that is probably bash, but may read bash's own syntax in another way. */
  dialect: "bash" | "sh" | "maybe-sh";
  wrappers: (string | null)[][];
  depth: number;
  /** Its input: undefined when there is none. */
  stdin: string | undefined;
  /** Something around it ends it: `timeout`, or `head` further down the pipe. */
  bounded: boolean;
  /** It runs alongside its caller, in a pipeline or in the background. */
  forked: boolean;
  /** What it prints goes to a file or another command, not straight to the caller. */
  captured: boolean;
  /** It runs on another host or in a container, whose files cannot be inspected. */
  elsewhere: boolean;
  host: string | null | undefined;
  context: string | null | undefined;
  /** The shell functions being called, outermost first. */
  calling: string[];
}

export function rootFrame(report: Report): Frame {
  const { cwd, home, shell } = report.context;
  return {
    report,
    scope: new Scope(cwd, home),
    source: "",
    dialect: shell === "sh" ? "sh" : "bash",
    wrappers: [],
    depth: 0,
    stdin: undefined,
    bounded: false,
    forked: false,
    captured: false,
    elsewhere: false,
    host: undefined,
    context: undefined,
    calling: [],
  };
}

export function deeper(frame: Frame, changes: Partial<Frame>): Frame {
  if (frame.depth >= MAX_DEPTH) throw tooComplex(`it nests commands more than ${MAX_DEPTH} deep`);
  return { ...frame, ...changes, depth: frame.depth + 1 };
}
