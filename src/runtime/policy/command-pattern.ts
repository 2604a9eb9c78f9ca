import { basename, normalize } from "node:path";
import type { Part } from "../../core/verdict.ts";
import { matchesWildcard } from "../../core/wildcard.ts";

/** `maybe`: it turns on something that is known only at run time. */
export type Match = "yes" | "maybe" | "no";
type Words = (string | null)[];

/** Wrappers that leave a command what it was. A rule for it does not cover it inside a container or a loop. */
const TRANSPARENT = new Set([
  "sudo",
  "timeout",
  "nice",
  "ionice",
  "time",
  "env",
  "command",
  "exec",
  "sh",
  "bash",
  "ssh",
]);

/** `/tmp/cache/*` must not cover `/tmp/cache/../../etc`, nor `.?` or `.*`, which older shells expand to `..`. */
const MAY_CLIMB = /(^|\/)\.(\.(\/|$)|\.?[*?[])/;

/** The narrow reading, for allow rules: word for word, and a last `*` takes any further words. */
export function coversExactly(pattern: string[], { words, wrappers = [] }: Part): boolean {
  if (!words) return false;
  const layers = [...wrappers, words];
  const opaque = wrappers.findIndex(([name]) => !TRANSPARENT.has(name ?? ""));
  const starts = layers.slice(0, opaque < 0 ? undefined : opaque + 1);
  return starts.some((_, start) => fits(pattern, layers.slice(start).flat()));
}

function fits(pattern: string[], words: Words): boolean {
  const open = pattern.at(-1) === "*";
  if (open ? words.length < pattern.length - 1 : words.length !== pattern.length) return false;
  return words.every((word, index) => {
    const wanted = pattern[index] ?? "*";
    return word !== null && (word === wanted || (!MAY_CLIMB.test(word) && matchesWildcard(wanted, word)));
  });
}

/** The wide reading, for ask and deny rules: the program, with the pattern's words anywhere among its arguments. */
export function mentions(pattern: string[], { words, wrappers = [], risk }: Part): Match {
  const matches = [...wrappers, words ?? []].map((layer) => mentionedIn(pattern, layer, risk === "safe"));
  return matches.includes("yes") ? "yes" : matches.includes("maybe") ? "maybe" : "no";
}

function mentionedIn([program = "", ...wanted]: string[], [name, ...args]: Words, onlyReads: boolean): Match {
  if (name === undefined) return "no";
  if (name === null) return "maybe";
  if (!matchesWildcard(basename(program), basename(name))) return "no";

  const known = args.filter((arg) => arg !== null);
  const spellings = known.flatMap((arg) => [arg, normalize(arg), ...pieces(arg)]);
  const has = (word: string): boolean => word === "*" || spellings.some((arg) => matchesWildcard(word, arg));
  if (wanted.every((word) => has(word) || (pieces(word).length > 0 && pieces(word).every(has)))) return "yes";
  if (known.length === args.length) return "no";
  // `kubectl get pod $NAME` is plainly not `kubectl delete`; `cat $FILE` may be any file.
  const isOtherCommand = known.some(
    (arg) => !arg.startsWith("-") && !wanted.some((word) => matchesWildcard(word, arg)),
  );
  return onlyReads && isOtherCommand ? "no" : "maybe";
}

/** `-rf` is `-r` and `-f`; `--namespace=prod` is `--namespace` and `prod`. */
function pieces(word: string): string[] {
  if (/^-[a-zA-Z]{2,}$/.test(word)) return [...word.slice(1)].map((letter) => `-${letter}`);
  return /^(--?[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [];
}
