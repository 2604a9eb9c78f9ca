/** Marks a range of the text as secret. */
export type Mark = (start: number, end: number) => void;

/** Sees each line after the one that started it, without its ending, until it returns false. */
export type Follower = (line: string, mark: Mark) => boolean;

/** One place where a rule's trigger word stands. */
export interface Site {
  text: string;
  at: number;
  mark: Mark;
  follow(follower: Follower): void;
}

/** A rule looks only at its own line. What spans lines is left to a follower, so chunk borders never matter. */
export interface Rule {
  /** Words of three or more characters, found in any letter case. */
  triggers: readonly string[];
  inspect(site: Site): void;
}

const LOOK_BACK = 200;

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The range of the first group that matched, for a pattern with the `d` flag. */
export function groupOf(match: RegExpExecArray | null): [from: number, to: number] {
  return match?.indices?.slice(1).find(Boolean) ?? [0, 0];
}

/** The text of the line just before a position. */
export function before(text: string, at: number): string {
  const near = text.slice(Math.max(0, at - LOOK_BACK), at);
  const line = near.slice(near.lastIndexOf("\n") + 1);
  return line.startsWith("\ufeff") ? line.slice(1) : line;
}

/** A rule from a sticky pattern that starts at the trigger and ends with the secret: its first group, or all of it. */
export function patternRule(triggers: string | string[], pattern: RegExp, accept?: (secret: string) => boolean): Rule {
  return {
    triggers: typeof triggers === "string" ? triggers.split(" ") : triggers,
    inspect({ text, at, mark }) {
      const match = matchAt(pattern, text, at);
      if (!match) return;
      const [whole, secret = whole] = match;
      if (accept?.(secret) ?? true) mark(at + whole.length - secret.length, at + whole.length);
    },
  };
}
