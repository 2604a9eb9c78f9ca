import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { resolvePath } from "../core/paths.ts";
import type { Env } from "../core/process.ts";
import { type Credentials, findCredentials } from "./credentials.ts";
import { parseConfig, readConfigFile } from "./read.ts";
import type { Config } from "./schema.ts";

export interface SettingsOptions {
  /** A YAML file. Else `OPSBELT_CONFIG`, else `$XDG_CONFIG_HOME/opsbelt/config.yaml` if it exists. */
  configFile?: string | undefined;
  /** The configuration itself, in the file's shape. No file is read. */
  config?: Record<string, unknown> | undefined;
  /** These three override the configuration. */
  mode?: string | undefined;
  toolsets?: string[] | undefined;
  tools?: string[] | undefined;
  /** Default: this process's. */
  env?: Env | undefined;
  cwd?: string | undefined;
}

/** The configuration, and the facts about this machine that go with it. */
export interface Settings extends Config {
  /** The file that was read, if any. */
  configFile: string | undefined;
  /** Relative paths in the configuration start here. */
  configDir: string;
  stateDir: string;
  /** opsbelt's own files and folders, which no tool may change. */
  ownPaths: string[];
  home: string;
  cwd: string;
  /** opsbelt's own environment, credentials included. Commands get `credentials.childEnv`. */
  env: Env;
  credentials: Credentials;
}

export async function loadSettings(options: SettingsOptions = {}): Promise<Settings> {
  const env = { ...(options.env ?? process.env) };
  const place = { home: env.HOME || homedir(), cwd: options.cwd ?? process.cwd() };
  // The XDG specification says to ignore a relative value, and it would let the working folder set policy.
  const xdg = (value: string | undefined, usual: string): string =>
    join(value && isAbsolute(value) ? value : join(place.home, usual), "opsbelt");
  const usualDir = xdg(env.XDG_CONFIG_HOME, ".config");
  const stateDir = xdg(env.XDG_STATE_HOME, ".local/state");

  const named = options.configFile ?? (env.OPSBELT_CONFIG || undefined);
  const usualFile = [join(usualDir, "config.yaml"), join(usualDir, "config.yml")].find(existsSync);
  const configFile = options.config ? undefined : named === undefined ? usualFile : resolvePath(named, place);
  const config = configFile ? await readConfigFile(configFile) : parseConfig(options.config ?? {}, "The configuration");
  override(config, options);

  return {
    ...config,
    ...place,
    configFile,
    configDir: configFile ? dirname(configFile) : place.cwd,
    stateDir,
    ownPaths: [usualDir, stateDir, ...(configFile ? [configFile] : [])],
    env,
    credentials: findCredentials(config, env),
  };
}

/** An absolute path from one written in the configuration. */
export function configuredPath(settings: Settings, path: string): string {
  return resolvePath(path, { home: settings.home, cwd: settings.configDir });
}

function override(config: Config, { mode, toolsets, tools }: SettingsOptions): void {
  if (mode !== undefined) config.mode = parseConfig({ mode }, "The option").mode;
  if (toolsets || tools) Object.assign(config, { toolsets, tools });
}
