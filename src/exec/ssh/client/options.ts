import type { Profile } from "./profile.ts";

const CONNECT_SECONDS = 15;
const KEEPALIVE_SECONDS = 10;

/** Directives that would change what runs or where its output goes, with the values that are used instead. */
const OVERRIDDEN: Record<string, string> = {
  RemoteCommand: "none",
  PermitLocalCommand: "no",
  SessionType: "default",
  StdinNull: "no",
  ForkAfterAuthentication: "no",
  ForwardX11: "no",
};
const FORWARDINGS = ["LocalForward", "RemoteForward", "DynamicForward"];

/** The options for a connection that nobody attends. All else is left to the user's configuration. */
export function unattendedOptions(profile: Profile): string[] {
  const { directives, config } = profile;
  const unlessSet = (keyword: string, seconds: number): number =>
    Number(directives.get(keyword.toLowerCase())) || seconds;
  const options = {
    BatchMode: config.password_env ? "no" : "yes",
    NumberOfPasswordPrompts: 1,
    StrictHostKeyChecking: acceptsNewKeys(profile) ? "accept-new" : "yes",
    ConnectTimeout: unlessSet("ConnectTimeout", CONNECT_SECONDS),
    ServerAliveInterval: unlessSet("ServerAliveInterval", KEEPALIVE_SECONDS),
    ClearAllForwardings: "yes",
    ControlPersist: "no",
    // Only where they are set: older clients do not know them all.
    ...Object.fromEntries(overridesFor(profile)),
  };
  // The user is the one that an approval named, even if the configuration has changed since.
  const user = directives.get("user");
  return [...(user ? ["-l", user] : []), ...Object.entries(options).map(([keyword, value]) => `-o${keyword}=${value}`)];
}

/** The directives of a host's configuration that opsbelt does not follow. */
export function ignoredDirectives(profile: Profile): string[] {
  return [
    ...overridesFor(profile).map(([keyword]) => keyword),
    ...FORWARDINGS.filter((keyword) => profile.directives.has(keyword.toLowerCase())),
    ...(profile.directives.get("stricthostkeychecking") === "false" ? ["StrictHostKeyChecking no"] : []),
  ];
}

function overridesFor({ directives }: Profile): [string, string][] {
  return Object.entries(OVERRIDDEN).filter(
    ([keyword, used]) => (directives.get(keyword.toLowerCase()) ?? used) !== used,
  );
}

/** The user may have chosen to trust a host at first sight. A changed key is refused whatever they chose. */
function acceptsNewKeys({ directives }: Profile): boolean {
  return ["false", "accept-new"].includes(directives.get("stricthostkeychecking") ?? "");
}
