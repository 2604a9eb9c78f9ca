import { existsSync, lstatSync, realpathSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { codeOf } from "../core/errors.ts";
import { resolvePath } from "../core/paths.ts";
import type { Env } from "../core/process.ts";
import type { Mode } from "../core/risk.ts";
import { type Credentials, findCredentials } from "./credentials.ts";
import { withEnvServices } from "./env-services.ts";
import { parseConfig, readConfigFile } from "./read.ts";
import type { Config } from "./schema.ts";
import type { Locate } from "./yaml.ts";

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
  /** For errors that are found after the configuration is read. */
  locate: Locate;
  /** Relative paths in the configuration start here. */
  configDir: string;
  stateDir: string;
  /** opsbelt's own files and folders, which no tool may change. */
  ownPaths: string[];
  /** Set by `--mode`: no host or caller is looser than this. */
  modeLimit: Mode | undefined;
  /** The account that opsbelt runs as. */
  user: string;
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
  const usualFile = [join(usualDir, "config.yaml"), join(usualDir, "config.yml")].find(mayExist);
  const configFile = options.config ? undefined : named === undefined ? usualFile : resolvePath(named, place);
  const { config, locate } = configFile ? await readConfigFile(configFile) : inline(options.config ?? {});
  const overridden = override(config, options);
  config.services = withEnvServices(config.services, env);

  return {
    ...config,
    ...place,
    modeLimit: options.mode === undefined ? undefined : config.mode,
    user: accountName(),
    configFile,
    locate: (path) => (overridden.includes(path[0]) ? `--${String(path[0])}` : locate(path)),
    configDir: configFile ? dirname(configFile) : place.cwd,
    stateDir,
    ownPaths: [...new Set([usualDir, stateDir, ...(configFile ? [configFile] : [])].flatMap(bothNames))],
    env,
    credentials: findCredentials(config, env),
  };
}

/** An absolute path from one written in the configuration. */
export function configuredPath(settings: Settings, path: string): string {
  return resolvePath(path, { home: settings.home, cwd: settings.configDir });
}

/** A broken link or a locked folder must be reported: passing over it would drop the user's policy. */
function mayExist(path: string): boolean {
  try {
    return lstatSync(path) !== undefined;
  } catch (error) {
    // A service account often has a home that it cannot enter, and so no configuration.
    return codeOf(error) === "EACCES" && existsSync(dirname(path));
  }
}

/** Dotfile managers link the configuration elsewhere, and it can be changed by either name. */
function bothNames(path: string): string[] {
  const real = (each: string): string =>
    existsSync(each) ? realpathSync.native(each) : join(real(dirname(each)), basename(each));
  return [path, real(path)];
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`; // Containers often run as a user with no name.
  }
}

function inline(value: unknown): { config: Config; locate: Locate } {
  const locate = (): string => "The configuration";
  return { config: parseConfig(value, locate), locate };
}

/** Applies the options, and gives the keys that they replaced. */
function override(config: Config, { mode, toolsets, tools }: SettingsOptions): unknown[] {
  if (mode !== undefined) config.mode = parseConfig({ mode }, () => "--mode").mode;
  if (!toolsets && !tools) return [];
  Object.assign(config, { toolsets, tools });
  return ["toolsets", "tools"];
}
