import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { clip, counted, suggestion } from "../../core/text.ts";
import { knownHosts, sshConfigFile } from "./hosts.ts";

const NAMES_IN_ERRORS = 250;

/** The known hosts that a host, a group or a comma list stands for, each once. */
export function selectHosts(settings: Settings, selector: string | undefined): string[] {
  const known = knownHosts(settings);
  if (known.length === 0) {
    const fix = `Add a Host entry to ${sshConfigFile(settings)}, or a host under ssh.hosts in the configuration.`;
    throw new OpsbeltError("invalid", `No SSH host is known. ${fix}`);
  }
  const names = (selector ?? "").split(/[\s,]+/).filter(Boolean);
  if (names.length > 0) return [...new Set(names.flatMap((name) => expandName(settings, name)))];
  if (known.length === 1) return known;
  throw new OpsbeltError("invalid", `Say which host. ${describeHosts(settings, NAMES_IN_ERRORS)}`);
}

/** The known hosts and groups in a sentence or two, with at most `most` names of each. */
export function describeHosts(settings: Settings, most: number): string {
  const groups = Object.entries(settings.ssh.groups).map(([name, hosts]) => `${name} (${hosts.length})`);
  const hosts = `Hosts: ${listNames(knownHosts(settings), most)}.`;
  return groups.length === 0 ? hosts : `${hosts} Groups: ${listNames(groups, most)}.`;
}

/** "a, b, c and 197 more". */
export function listNames(names: readonly string[], most: number): string {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${counted(rest, "more", "more")}` : "");
}

/** What is wrong with a group, if anything. */
export function groupProblem(settings: Settings, group: string): string | undefined {
  const known = knownHosts(settings);
  const members = settings.ssh.groups[group] ?? [];
  const stranger = members.find((member) => !known.includes(member));
  if (known.includes(group)) return `"${group}" is both a host and a group. Rename ssh.groups.${group}.`;
  if (members.length === 0) return `The group "${group}" is empty. Add hosts to ssh.groups.${group}.`;
  if (stranger === undefined) return undefined;
  return `ssh.groups.${group} names "${stranger}", which is not a known host.${suggestion(stranger, known)}`;
}

function expandName(settings: Settings, written: string): string[] {
  const { groups } = settings.ssh;
  const names = [...knownHosts(settings), ...Object.keys(groups)];
  const [name, rival] = names.includes(written)
    ? [written]
    : names.filter((other) => other.toLowerCase() === written.toLowerCase());
  if (name === undefined || rival !== undefined) {
    const unknown = `"${clip(written, 80)}" is not a known host or group.${suggestion(written, names)}`;
    throw new OpsbeltError("invalid", `${unknown} ${describeHosts(settings, NAMES_IN_ERRORS)}`);
  }
  if (!Object.hasOwn(groups, name)) return [name];
  const problem = groupProblem(settings, name);
  if (problem) throw new OpsbeltError("invalid", problem);
  return groups[name] ?? [];
}
