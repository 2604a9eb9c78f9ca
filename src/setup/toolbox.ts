import type { Settings } from "../config/settings.ts";
import { OpsbeltError } from "../core/errors.ts";
import { suggestion } from "../core/text.ts";
import { matchesAny, matchesWildcard } from "../core/wildcard.ts";
import type { Toolbox } from "../runtime/runtime.ts";
import type { Tool } from "../runtime/tool.ts";
import type { ExternalTools } from "../tools/external/index.ts";
import { mayName } from "../tools/external/names.ts";
import { ALWAYS, CLI_TOOLS, type Loader, SERVICE_TOOLSETS, TOOLSETS } from "../tools/toolsets.ts";

const DEFAULT_TOOLSETS = ["file", "shell", "http", "ssh"];
const ALL_LOADERS = [CLI_TOOLS, ...Object.values(TOOLSETS).flat()];

/** The tools that the configuration turns on, those of external MCP servers, and the user's own. */
export async function openToolbox(settings: Settings, custom: Tool[], onlyCalls?: string): Promise<Toolbox> {
  const [always, builtIn] = await Promise.all([load(ALWAYS), fromConfiguration(settings)]);
  const external = await fromServers(settings, onlyCalls);
  try {
    const offered = [...builtIn, ...(external?.tools ?? []), ...custom];
    refuseRepeatedNames([...offered, ...always]);
    const excused = (pattern: string): boolean => external?.explainAbsent(pattern) !== undefined;
    return {
      tools: settings.tools ? byName(settings.tools, { offered, always, excused }, settings) : offered,
      always,
      explainAbsent: async (name) => external?.explainAbsent(name) ?? explainAbsent(name, settings),
      close: async () => external?.close(),
    };
  } catch (error) {
    await external?.close();
    throw error;
  }
}

/** A server starts only if one of its tools could be wanted. */
async function fromServers(settings: Settings, onlyCalls: string | undefined): Promise<ExternalTools | undefined> {
  const wanted = settings.tools ?? (onlyCalls === undefined ? undefined : [onlyCalls]);
  const servers = settings.mcp_servers.filter(({ name }) => wanted?.some((tool) => mayName(tool, name)) ?? true);
  return servers.length > 0 ? (await import("../tools/external/index.ts")).openServers(servers, settings) : undefined;
}

/** With `tools:`, loading stops at the first toolsets that have every name: loading them all slows start-up. */
async function fromConfiguration(settings: Settings): Promise<Tool[]> {
  if (!settings.tools) return fromToolsets(settings);
  const found: Tool[] = [];
  for (const loader of ALL_LOADERS) {
    if (settings.tools.every((wanted) => found.some(({ name }) => name === wanted))) break;
    found.push(...(await loader()).tools);
  }
  return [...new Set(found)];
}

async function fromToolsets(settings: Settings): Promise<Tool[]> {
  const named = settings.toolsets?.map((name) => name.toLowerCase());
  const valid = [...Object.keys(TOOLSETS), "all"];
  const wrong = named?.find((name) => !valid.includes(name));
  if (wrong !== undefined) {
    const message = `unknown toolset "${wrong}".${suggestion(wrong, valid)} Valid toolsets: ${valid.join(", ")}.`;
    throw new OpsbeltError("invalid", `${settings.locate(["toolsets", named?.indexOf(wrong) ?? 0])}: ${message}`);
  }
  if (named?.includes("all")) return loadEverything();

  const isAvailable = (tool: Tool): boolean => tool.available?.(settings) ?? true;
  const hasServices = Object.keys(settings.services).length > 0;
  const toolsets = named ?? [...DEFAULT_TOOLSETS, ...(hasServices ? SERVICE_TOOLSETS : [])];
  const [chosen, programs] = await Promise.all([
    load(toolsets.flatMap((name) => TOOLSETS[name] ?? [])),
    load([CLI_TOOLS]),
  ]);
  // A toolset that is asked for by name is listed whole; a call then says what is missing.
  return [...(named ? chosen : chosen.filter(isAvailable)), ...programs.filter(isAvailable)];
}

/** A pattern for the tools of a server that is down is `excused` from matching. */
function byName(
  patterns: string[],
  { offered, always, excused }: { offered: Tool[]; always: Tool[]; excused(pattern: string): boolean },
  settings: Settings,
): Tool[] {
  const names = [...offered, ...always].map(({ name }) => name);
  for (const [index, pattern] of patterns.entries()) {
    if (names.some((name) => matchesWildcard(pattern, name)) || excused(pattern)) continue;
    const fix = `${suggestion(pattern, names)} "opsbelt tools --toolsets all" lists every tool.`;
    throw new OpsbeltError("invalid", `${settings.locate(["tools", index])}: no tool matches "${pattern}".${fix}`);
  }
  return offered.filter(({ name }) => matchesAny(patterns, name));
}

async function explainAbsent(name: string, settings: Settings): Promise<OpsbeltError | undefined> {
  const tool = (await loadEverything()).find((candidate) => candidate.name === name);
  if (!tool) return undefined;
  if (!settings.tools && !settings.toolsets && tool.available?.(settings) === false) {
    const need = tool.needs?.(settings) ?? 'What it needs is not installed or configured: see "opsbelt doctor".';
    return new OpsbeltError("missing", `The tool ${name} is off. ${need}`);
  }
  const owners = await Promise.all(
    Object.entries(TOOLSETS).map(async ([set, loaders]) => ((await load(loaders)).includes(tool) ? set : [])),
  );
  const [toolset] = owners.flat();
  const how = toolset && !settings.tools ? `adding ${toolset} to toolsets` : "naming it in tools";
  return new OpsbeltError("invalid", `The tool ${name} is off for this caller. The user can turn it on by ${how}.`);
}

function refuseRepeatedNames(tools: Tool[]): void {
  const repeated = tools.find((tool, index) => tools.findIndex(({ name }) => name === tool.name) !== index);
  if (repeated) throw new OpsbeltError("invalid", `Two tools are named ${repeated.name}. Rename yours.`);
}

export function loadEverything(): Promise<Tool[]> {
  return load(ALL_LOADERS);
}

async function load(loaders: Loader[]): Promise<Tool[]> {
  const modules = await Promise.all(loaders.map((loader) => loader()));
  return [...new Set(modules.flatMap(({ tools }) => tools))];
}
