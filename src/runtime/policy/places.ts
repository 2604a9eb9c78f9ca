import { basename } from "node:path";
import type { Settings } from "../../config/settings.ts";
import type { Part } from "../../core/verdict.ts";
import { knownHosts } from "../../exec/ssh/hosts.ts";

/** A host's name; `undefined` is this machine, and `null` a host that is known only at run time. */
export type Place = string | undefined | null;

/** Where one part of a call goes from the place that the call is sent to. */
export interface Route {
  /** Every place that it passes through. It answers to the mode, and the ask and deny rules, of each. */
  through: Place[];
  /** The places that it can change. An allow rule must cover them all. */
  changes: Place[];
  /** Whether it connects to a host that is not known. */
  isStrange: boolean;
}

export function routeOf({ host, wrappers = [] }: Part, start: Place, settings: Settings): Route {
  if (host === undefined) return { through: [start], changes: [start], isStrange: false };
  const known = host === null ? [] : hostsMeant(host, settings);
  const logins = wrappers.filter(([name]) => basename(name ?? "") === "ssh");
  // A part names only its last host, so those on the way are looked for among the outer logins' words.
  const onTheWay = logins.slice(0, -1).flatMap((words) => words.flatMap((word) => hostsMeant(word ?? "", settings)));
  const hops = [...onTheWay, ...(known.length > 0 ? known : [host])];
  const through = [start, ...hops];
  // A copy, unlike a command under ssh, can change either end.
  return { through, changes: logins.length > 0 ? hops : through, isStrange: known.length === 0 };
}

/** Gives what rules may call a place: its name and those of its groups. */
export function namer({ ssh }: Settings): (place: Place) => string[] | null {
  const groupsOf = new Map<string, string[]>();
  for (const [group, members] of Object.entries(ssh.groups)) {
    for (const name of members) groupsOf.getOrInsert(name.toLowerCase(), []).push(group);
  }
  return (place) => {
    if (place === null) return null;
    return place === undefined ? ["local"] : [place, ...(groupsOf.get(place.toLowerCase()) ?? [])];
  };
}

/** The known hosts that an ssh destination means: by alias, else all that have it as their configured address. */
function hostsMeant(destination: string, settings: Settings): string[] {
  const wanted = destination.slice(destination.lastIndexOf("@") + 1);
  const known = knownHosts(settings);
  const aliases = known.filter((name) => isSame(name, wanted));
  return aliases.length > 0 ? aliases : known.filter((name) => isSame(settings.ssh.hosts[name]?.hostname, wanted));
}

function isSame(a: string | undefined, b: string): boolean {
  return a?.toLowerCase() === b.toLowerCase();
}
