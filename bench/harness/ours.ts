import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import type { Runtime } from "../../src/runtime/types.ts";
import { run } from "../../test/lab/components/process.ts";
import { type Home, scratchHome } from "./home.ts";
import { connect, type Launch, type McpServer } from "./mcp.ts";

/** This run's own bundle. */
export const DIST: string = join(tmpdir(), "opsbelt", "dist");
export const CLI: string = join(DIST, "cli.js");

export interface Opsbelt {
  home: Home;
  /** For timing `connect` itself. */
  launch: Launch;
  mcp(): Promise<McpServer>;
  library(): Promise<Runtime>;
  /** Runs the command and gives its stdout. A non-zero exit throws. */
  cli(args: string[], input?: string): Promise<string>;
}

/** The bundled product with a scratch home, through each surface. Without `config` there is no configuration file. */
export function opsbelt({ config, env }: { config?: object; env?: Record<string, string> } = {}): Opsbelt {
  const home = scratchHome(config ? { ".config/opsbelt/config.yaml": stringify(config) } : {}, env);
  const launch = { args: [CLI, "mcp"], home };
  return {
    home,
    launch,
    mcp: () => connect(launch),
    async library() {
      const { createRuntime } = await import(pathToFileURL(join(DIST, "index.js")).href);
      return createRuntime({ env: home.env, cwd: home.dir });
    },
    cli: (args, input) =>
      run([process.execPath, CLI, ...args], { env: home.env, cwd: home.dir, input, inheritEnv: false }),
  };
}
