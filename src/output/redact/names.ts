import { detached } from "../strings.ts";
import { containsMask } from "./mask.ts";

/** `sure`: whatever the name holds is secret. `likely`: a generated value is. `maybe`: unless it is a hash or a file. */
export type Secrecy = "sure" | "likely" | "maybe" | "no";

const SECRET_WORD =
  /(?:password|passwd|passphrase|passcode|secret|token|(?:api|access|secret|private|auth)key)$|^(?:(?:db|require|store|key|ssh|root|admin|user|smtp|bind)?pass|pwd?|psk|passwords|(?:root|bind)pw|masterauth|authorization|cookie)$/;
const VAGUE_WORD = /^(?:key|keys|auth|creds?|credentials?|secrets|tokens|signature|sig|salt)$/;
const KEY_KIND =
  /^(?:api|access|secret|private|priv|signing|encryption|master|license|account|client|shared|preshared|app|application|auth|hmac|session|subscription|routing|integration|unseal|tls|ssl|jwt)$/;
/** A word that, after the secret word, makes the name one of a fact about the secret. */
const DESCRIPTOR =
  /^(?:file|files|filename|path|dir|name|names|namespace|id|ids|arn|ref|url|uri|endpoint|length|len|size|type|policy|count|ttl|env|var|expiry|expires|expiration|age|timeout|enabled|required|authentication|method|mode|provider|version|prefix|header|field|sock|socket|command|helper|volume|format|algorithm|fingerprint|checksum|digest|at|error|err|status|stdin|prompt|limit|total|usage)$/;
const SAME_THING =
  /^(?:\d+|value|data|string|b64|base64|base|hash|plain|plaintext|raw|old|new|confirmation|prod|production)$/;
const PUBLIC_NAME =
  /(?:^|_)(?:next|page|continuation|continue|pagination|starting|idempotency|cancellation|public|pub|nopasswd|oldpwd|checksum|automount|existing|ask)_|_cache_key_$|_(?:proxy|fastcgi|uwsgi|grpc)_pass_/;

const NOT_A_VALUE =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|required|optional|enabled|disabled|expired|invalid|missing|empty|unset|unknown|denied|failed|unauthorized|forbidden|eof|read|write|string|str|amd64|arm64|\d+ bytes|[~^]\d+\.\d+\.\d+|<set to the key .*|bearer|basic|~|-|\*+|x{3,}|\.{3}|\[?redacted\]?|\[filtered\]|<[\w -]*>|\((?:sensitive|known|none|null).*|\$[A-Z_][A-Z_\d]*|\$[a-z_]+|\$\d|\$\{[\w.]+\}|\$\(.*|\$?\{\{.*|%s|(?:var|local|data|module|(?:random|aws|azurerm|google)_\w+|process\.env|os\.environ)\.[\w.]+)[.,;)]?$/i;
const PATH =
  /^(?:~|\.{1,2})?(?:\/[a-z\d_.@~-]+){2,}\/?$|^\/(?:etc|var|usr|opt|home|root|run|tmp|srv|mnt|dev|Users)(?:\/[\w.@~/-]*)?$|^\/$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const HASH_OR_FILE =
  /(?<![A-Za-z\d])(?:[\da-f]{40}|[\da-f]{64})$|^[\dA-F]{40}$|^(?:\w+-){2,}[\da-f]{32}$|\.[a-z]{2,7}$/;
/** What a person would choose: too short to look generated, yet no word or name. */
const CHOSEN = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d!@#$%^&*]{8,40}$/;
const USER_AND_PASSWORD = /^[\w.-]{1,64}:(?=.*\d)(?=.*[A-Za-z])[^\s:/.]{6,64}$/;
/** No path or reference is this long. Masking such a value also saves reading it again for each name inside it. */
const LONGEST_HARMLESS = 2_000;

const CACHE_SIZE = 2_000;
const cache = new Map<string, Secrecy>();

/** What a variable's, key's, header's or flag's name says about its value. */
export function secrecyOf(name: string): Secrecy {
  let secrecy = cache.get(name);
  if (secrecy === undefined) {
    if (cache.size >= CACHE_SIZE) cache.clear();
    secrecy = judge(name);
    cache.set(detached(name), secrecy);
  }
  return secrecy;
}

function judge(name: string): Secrecy {
  const words =
    name
      .replace(/([a-z])([A-Z])/g, "$1_$2")
      .toLowerCase()
      .match(/b(?:ase)?64|[a-z]+|\d+/g) ?? [];
  if (PUBLIC_NAME.test(`_${words.join("_")}_`)) return "no";
  if (/^\.?docker(?:configjson|cfg)$/.test(name)) return "sure";
  while (SAME_THING.test(words.at(-1) ?? "")) words.pop();
  const last = words.findLastIndex((word) => SECRET_WORD.test(word) || VAGUE_WORD.test(word));
  const word = words[last];
  if (word === undefined || words.slice(last + 1).some((later) => DESCRIPTOR.test(later))) return "no";
  if (last < words.length - 1) return /^[A-Z\d_]+$/.test(name) && SECRET_WORD.test(word) ? "sure" : "maybe";
  if (/^keys?$/.test(word) && KEY_KIND.test(words[last - 1] ?? "")) return "sure";
  if (word === "key" || word === "keys") return /^(?!GPG_)[A-Z\d_]+_KEY$/.test(name) ? "likely" : "maybe";
  return SECRET_WORD.test(word) || name === "_auth" ? "sure" : "likely";
}

/** Whether a value under a name of this secrecy is to be masked. */
export function isSecretValue(value: string, secrecy: Secrecy = "sure"): boolean {
  if (value.length > LONGEST_HARMLESS) return secrecy === "sure" || (secrecy !== "no" && looksGenerated(value));
  if (secrecy === "no" || value === "" || PATH.test(value)) return false;
  if (secrecy === "likely") return isNoWord(value) || UUID.test(value) || USER_AND_PASSWORD.test(value);
  if (secrecy === "maybe") return looksGenerated(value) && !HASH_OR_FILE.test(value);
  // Letter case tells `$HOME` from a password such as `$ecretPw`.
  if (/^\$\w*(?:[a-z]\w*[A-Z\d]|[A-Z]\w*[a-z])\w*$/.test(value.slice(0, 100))) return true;
  return !NOT_A_VALUE.test(value) && !(value.length <= 20 && containsMask(value));
}

/** Generated, or mixed as password rules demand. */
export function isNoWord(value: string): boolean {
  return looksGenerated(value) || (value.length <= 40 && CHOSEN.test(value));
}

/** A long run of letters and digits that keeps switching between them, as words and names do not. */
export function looksGenerated(value: string): boolean {
  if (value.length < 12 || !/^(?:base64:)?[\w+/=.~%!@#$^&*-]+$/.test(value)) return false;
  const longest = value
    .slice(0, 200)
    .split(/[-_./]/)
    .reduce((a, b) => (b.length > a.length ? b : a));
  const switches = longest.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])/g)?.length ?? 0;
  // A pod's name and a UUID have shorter runs, in one letter case.
  const shortest = /[a-z]/.test(longest) && /[A-Z]/.test(longest) ? 10 : 16;
  return longest.length >= shortest && switches >= (/\d/.test(longest) ? 3 : longest.length / 4);
}
