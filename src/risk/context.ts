import type { Settings } from "../config/settings.ts";
import type { PathFacts, ShellKind } from "../core/verdict.ts";

export interface GradeContext {
  /** Both are undefined on a remote host: relative and `~/` paths then reach `inspect` as they are written. */
  cwd?: string | undefined;
  home?: string | undefined;
  ownPaths: string[];
  programs: Settings["programs"];
  /** Default: bash. */
  shell?: ShellKind | undefined;
  /** What is at a path on the target; undefined when that cannot be told. Without it, paths are judged by name. */
  inspect?: ((path: string, purpose: "read" | "write") => PathFacts | undefined) | undefined;
}
