import type { Risk } from "./risk.ts";

/** One thing that a plan does: a simple command, a redirection, an assignment, a request. Policy judges each. */
export interface Part {
  /** As it was written, for people. */
  text: string;
  risk: Risk;
  /** Why, in words that follow the text: "restarts the service nginx". */
  reason: string;
  /** A command's words after quote removal; `null` is a word known only at run time. Absent for other parts. */
  words?: (string | null)[];
  /** The words of the wrappers around it, outermost first: `["sudo", "-u", "www"]`, `["ssh", "web1"]`. */
  wrappers?: (string | null)[][];
  /** The destination of a nested `ssh`, `scp` or `rsync`, without the user; `null` when known only at run time. */
  host?: string | null;
  /** Set when it talks to Kubernetes: the context it names, "" for the default one, `null` when it cannot be told. */
  context?: string | null;
  /** Set when it contacts a public address: `https://example.com`. */
  origin?: string;
}

/** The least shell that reads a script as the grader did. */
export type Syntax = "plain" | "posix" | "bash";

/** What runs the text on a host: bash, only `sh`, or something unknown such as a forced command. */
export type ShellKind = "bash" | "sh" | "unknown";

export interface Verdict {
  /** The highest of the parts; safe when there are none. */
  risk: Risk;
  parts: Part[];
  syntax: Syntax;
  /** The output may hold bare credentials, so every value in it is masked. */
  readsCredentials: boolean;
  /** It follows or watches, and never ends by itself. */
  endless: boolean;
}

/** What is at a path on the target. */
export interface PathFacts {
  type: "missing" | "file" | "directory" | "other";
  /** After every link, where that is known. */
  realPath?: string;
}
