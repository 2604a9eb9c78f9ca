import type { Risk } from "./risk.ts";

/** Text for bash, here or on each of the target's hosts. */
export interface ScriptEffect {
  kind: "script";
  script: string;
}

/** A local program run with no shell. `argv[0]` is its usual name; `programs.NAME.path` may say where it is. */
export interface ArgvEffect {
  kind: "argv";
  argv: string[];
  stdin?: string;
  /** Set by the tool to pin a target or silence a prompt. Never taken from a model, so it is not graded. */
  env?: Record<string, string>;
}

export interface FileEffect {
  kind: "file";
  access: "read" | "list" | "write";
  /** Absolute, as it was asked for. */
  path: string;
  /** After every link. Both paths are graded. */
  realPath: string;
  exists: boolean;
}

export interface HttpEffect {
  kind: "http";
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: string;
  /** What the host name resolved to, when it was looked up. */
  addresses?: string[];
  /** What only the tool knows, in place of the method's usual level: this POST is a search, this SPL writes. */
  meaning?: { risk: Risk; reason: string };
}

/** An effect that the grader cannot read for itself, as its tool's author describes it. */
export interface DeclaredEffect {
  kind: "declared";
  /** What will happen, in full: this is what a person approves. */
  summary: string;
  risk: Risk;
  reason: string;
}

export type Effect = ScriptEffect | ArgvEffect | FileEffect | HttpEffect | DeclaredEffect;

/** Where the effects land. With no `hosts` and no `service`, that is this machine. */
export interface Target {
  hosts?: { name: string; user?: string }[];
  /** The account on this machine. The runtime fills it in. */
  user?: string;
  cwd?: string;
  context?: string;
  namespace?: string;
  profile?: string;
  workspace?: string;
  service?: string;
}

/** What a call would do. It is plain JSON, and an approval is bound to all of it but the timeout. */
export interface Plan<Detail = unknown> {
  target: Target;
  effects: Effect[];
  /** Whatever else `run` needs. */
  detail: Detail;
  /** Seconds, when the caller named a limit. Unlike a tool's default, it also stops a change. */
  timeout?: number | undefined;
}
