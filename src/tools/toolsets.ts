import type { Tool } from "../runtime/tool.ts";

export type Loader = () => Promise<{ tools: Tool[] }>;

/** Each toolset's folder exports `tools`. They load on demand, which keeps start-up short. */
export const TOOLSETS: Record<string, Loader[]> = {
  file: [() => import("./file/index.ts")],
  shell: [() => import("./shell/index.ts"), () => import("./host-check/index.ts")],
  http: [() => import("./http/index.ts")],
  ssh: [() => import("./ssh/index.ts"), () => import("./host-check/index.ts")],
  kubectl: [() => import("./kubectl/index.ts")],
  docker: [() => import("./docker/index.ts")],
  git: [() => import("./git/index.ts")],
  terraform: [() => import("./terraform/index.ts")],
  observability: [() => import("./observability/index.ts")],
  siem: [() => import("./siem/index.ts")],
  itsm: [() => import("./itsm/index.ts")],
};

export const SERVICE_TOOLSETS = ["observability", "siem", "itsm"];

/** One tool for each CLI. They belong to no toolset, and are on when their program is installed. */
export const CLI_TOOLS: Loader = () => import("./cli/index.ts");

/** The output and job tools are always on. */
export const ALWAYS: Loader[] = [() => import("./output/index.ts"), () => import("./jobs/index.ts")];
