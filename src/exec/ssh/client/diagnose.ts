import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { messageOf } from "../../../core/errors.ts";
import { clip, shellJoin, visible } from "../../../core/text.ts";
import type { Profile } from "./profile.ts";

/** Why a login failed. */
export interface Diagnosis {
  cause: string;
  fix: string;
  /** The server hung up before its greeting, as sshd does when too many logins are under way. */
  crowded: boolean;
}

const CHATTER =
  /^(debug\d|OpenSSH_|Authenticating |Authenticated |Transferred:|Bytes per second|Warning: Permanently added|$)/;
const HUNG_UP =
  /^(kex_exchange_identification: .*(closed|reset)|Connection (closed|reset) by |banner exchange: .*pipe)/;

/** Whether a client's log shows that the server let it in. */
export function loggedIn(log: string): boolean {
  return /^Authenticated to /m.test(log);
}

/** ssh exits with 255 both for its own failures and for a command's. Only its log tells them apart. */
export function commandExited(code: number, log: () => string): boolean {
  return code !== 255 || /^debug\d: (Exit status|Received exit status from master) \d+/m.test(log());
}

/** For a call whose signal aborted while it waited for a host. */
export function unanswered(name: string, signal: AbortSignal): string {
  return `${messageOf(signal.reason)}: ${name} had not answered.`;
}

/** Reads what `ssh` and its proxies said. Both parts are safe to show: they hold no control characters. */
export function diagnose(profile: Profile, said: string): Diagnosis {
  const lines = said.split(/\r*\n/).filter((line) => !CHATTER.test(line));
  const words = visible(clip([...new Set(lines)].slice(-4).join("; "), 400)).replace(/\.$/, "");
  const [cause, fix] = explain(profile, said, words || "no reason was given");
  const crowded = said.includes("kex_exchange_identification") && lines.every((line) => HUNG_UP.test(line));
  return { cause, fix, crowded };
}

function explain(profile: Profile, said: string, words: string): [cause: string, fix: string] {
  const { name, config, directives } = profile;
  const byHand = `\`${shellJoin(["ssh", ...profile.args, name])}\``;
  if (said.includes("HOST IDENTIFICATION HAS CHANGED")) return changedKey(name, said, byHand);
  if (said.includes("Host key verification failed")) {
    const whose = /host key is known for (\S+)/.exec(said)?.[1] ?? (directives.has("proxyjump") ? "a jump host" : name);
    return [
      `Refused to connect to ${name}: the host key of ${visible(whose)} is not known.`,
      `A person should run ${byHand} once in a terminal, and accept the key after checking its fingerprint.`,
    ];
  }
  if (loggedIn(said)) {
    const fix = `Check that ${byHand} works. If the host has no POSIX shell, set ssh.hosts.${name}.plain.`;
    return [`${name} accepted the login, and then the connection ended: ${words}.`, fix];
  }
  const methods = /Permission denied \((.*)\)/.exec(said)?.[1];
  if (methods === undefined && !said.includes("Too many authentication failures")) {
    return [`Could not connect to ${name}: ${words}.`, `Check that the host is up and that ${byHand} works.`];
  }
  const fixes = [
    config.password_env ? `Check the password in ${config.password_env}.` : "Check the user, and ssh-add the key.",
    !config.password_env && methods?.includes("password") && `For a password, set ssh.hosts.${name}.password_env.`,
    methods?.includes("keyboard-interactive") &&
      `For a one-time code, a person can set ControlMaster and ControlPath for the host and keep ${byHand} open.`,
  ];
  return [`Could not log in to ${name}: ${words}.`, fixes.filter(Boolean).join(" ")];
}

function changedKey(name: string, said: string, byHand: string): [cause: string, fix: string] {
  const shown = /SHA256:[\w+/]+/.exec(said)?.[0] ?? "another key";
  const [, file = "", line] = /Offending \S+ key in (.+):(\d+)/.exec(said) ?? [];
  const whose = /Host key for (\S+) has changed/.exec(said)?.[1] ?? name;
  const removal = shellJoin(["ssh-keygen", "-f", file, "-R", whose]);
  const known = `line ${line} of ${file} holds ${fingerprintAt(file, Number(line))}`;
  return [
    visible(
      `Refused to connect to ${name}, because the host key of ${whose} has changed: it shows ${shown}, but ${known}.`,
    ),
    visible(
      `Someone may be intercepting the link. If the change is expected, a person should run \`${removal}\`, then ${byHand}.`,
    ),
  ];
}

function fingerprintAt(file: string, line: number): string {
  try {
    const key = /\sAAAA\S+/.exec(readFileSync(file, "utf8").split("\n")[line - 1] ?? "")?.[0];
    if (key) return `SHA256:${createHash("sha256").update(key.trim(), "base64").digest("base64").replace(/=+$/, "")}`;
  } catch {
    // The refusal stands without it.
  }
  return "a different one";
}

/** A crowded server, often a jump host with a fleet behind it, is tried again. Nothing had been sent to it. */
export const RETRIES = 5;

export function retryPauseMs(retry: number): number {
  return (50 + Math.random() * 150) * 2 ** retry;
}
