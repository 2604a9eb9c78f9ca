// A word is a string. Whatever is not known until it runs is a marker in that string, so a half-known word can still be
// joined, split, passed to a nested shell and read as a path. The markers are Unicode noncharacters.
import { clip } from "../core/text.ts";

/** Any text. */
export const UNKNOWN = "\ufdd0";
/** Any text, unquoted: it may become several words. */
export const WORDS = "\ufdd1";
/** Any text without spaces. */
export const WORD = "\ufdd2";
/** The value of a variable that is named like a credential. */
export const SECRET = "\ufdd3";
/** Settings that may have credentials among them. */
export const SETTINGS = "\ufdd4";
/** Some of the paths below a folder, at any depth. */
export const SOME = "\ufdd5";
/** Every path below a folder. */
export const EVERY = "\ufdd6";
export const NUMBER = "\ufdd7";
/** A date or the name of a host, user or object: never a flag, a path or shell syntax. */
export const NAME = "\ufdd8";
/** A name that mktemp has just made. */
export const FRESH = "\ufdd9";
/** The globs `*` and `?`. A bracket counts as `?`. */
export const STAR = "\ufdda";
export const ONE = "\ufddb";
/** Where one word ends and the next begins. */
export const BREAK = "\ufddc";

const MARKER = /[\ufdd0-\ufdef]/;
const MARKERS = /[\ufdd0-\ufdef]/g;
const FREE_TEXT = /[\ufdd0-\ufdd6]/;
const GLOB = /[\ufdd5\ufdd6\ufdda\ufddb]/;
const COULD_BE_FLAG = /^(-[^=]*)?[\ufdd0-\ufdd4]|\ufdd1/;
const SHOWN: Record<string, string> = { [STAR]: "*", [ONE]: "?", [SOME]: "**", [EVERY]: "**", [BREAK]: " " };

export function isLiteral(value: string): boolean {
  return !MARKER.test(value);
}

/** Whether some of it could be any text at all. */
export function isUnknown(value: string): boolean {
  return FREE_TEXT.test(value);
}

export function isGlob(value: string): boolean {
  return GLOB.test(value);
}

export function isNumeric(value: string): boolean {
  return /^\s*-?[\d\ufdd7]*\s*$/.test(value);
}

export function couldBeFlag(value: string): boolean {
  return COULD_BE_FLAG.test(value);
}

/** Text from outside must not be able to pose as a marker. */
export function literal(text: string): string {
  return text.replace(MARKERS, "\ufffd");
}

export function replaceMarkers(value: string, replacement: string): string {
  return value.replace(MARKERS, replacement);
}

/** Text whose `*`, `?` and brackets are wildcards. */
export function asGlob(text: string): string {
  return text.replace(/\*|\?|\[[^\]/]{1,64}\]/g, (found) => (found === "*" ? STAR : ONE));
}

export function display(value: string): string {
  return value.replace(MARKERS, (marker) => SHOWN[marker] ?? "…");
}

/** Some words, short enough to stand in a reason. */
export function brief(...values: string[]): string {
  return clip(values.slice(0, 20).join(" ").slice(0, 200).replace(/\s+/g, " "), 80);
}

const SECRET_NAME =
  /passw(or)?d|passphrase|secret|token|credential|(api|access|private|secret|license|signing|encryption|master|app|ssh|auth)[_-]?key|(^|[_.-])(pass|pwd|key|auth|dsn|pat|creds?)$|(database|db|redis|mongo(db)?|amqp|broker|postgres)_ur[li]|connection[_-]?string|requirepass|masterauth|kubeconfig_data/i;

/** Whether a variable, field or column of this name usually holds a credential. */
export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !/^(OLD)?PWD$|_(file|path|dir|name|arn|ttl)$/i.test(name);
}
