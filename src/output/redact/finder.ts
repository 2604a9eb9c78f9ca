import { assignmentRule } from "./assignments.ts";
import { privateKeyRule, secretDataRule } from "./blocks.ts";
import { MASK } from "./mask.ts";
import { sensitiveRule } from "./pairs.ts";
import { programRules } from "./programs.ts";
import type { Follower, Site } from "./rule.ts";
import { tokenRules } from "./tokens.ts";
import { TriggerIndex } from "./triggers.ts";

/** A secret's place in a text. It never holds a line ending. */
export interface Span {
  start: number;
  end: number;
  /** Where the text that gave it away starts. */
  anchor: number;
  /** It is a configured credential, not a guess. */
  known?: true;
}

/** Real documents nest a few blocks deep. The limit keeps a crafted one from taking quadratic time. */
const MOST_FOLLOWERS = 16;

let index: TriggerIndex | undefined;

/** Finds the secrets in one text, given as runs of whole lines. */
export class SecretFinder {
  readonly #known: ReadonlySet<string>;
  #followers: Follower[] = [];

  constructor(known: ReadonlySet<string>) {
    this.#known = known;
  }

  /** Spans in order of their start. They may overlap. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    for (const secret of this.#known) {
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
        spans.push({ start: at, end: at + secret.length, anchor: at, known: true });
      }
    }
    let followed = 0;
    let last = { start: 0, end: 0 };
    const site: Site = {
      text,
      at: 0,
      mark: (start, end) => {
        if (end <= start) return;
        if (end > last.end || end < last.start) last = { start, end };
        spans.push({ start, end, anchor: site.at });
      },
      follow: (follower) => {
        if (site.at >= followed) followed = this.#follow(text, followed, lineEnd(text, site.at) + 1, spans);
        if (this.#followers.length < MOST_FOLLOWERS) this.#followers.push(follower);
      },
    };
    index ??= new TriggerIndex([
      assignmentRule,
      secretDataRule,
      privateKeyRule,
      sensitiveRule,
      ...tokenRules(),
      ...programRules(),
    ]);
    index.scan(text, (rule, at) => {
      // Deep inside a secret, a trigger would only read the same stretch again.
      if (at > last.start + 200 && at < last.end - 200) return;
      site.at = at;
      rule.inspect(site);
    });
    this.#follow(text, followed, text.length, spans);
    return spans.sort((a, b) => a.start - b.start);
  }

  /** Shows the followers the lines between two positions, and gives the second. */
  #follow(text: string, from: number, to: number, spans: Span[]): number {
    for (let at = from; at < Math.min(to, text.length) && this.#followers.length > 0;) {
      const end = lineEnd(text, at);
      const line = text.slice(at, text[end - 1] === "\r" ? end - 1 : end);
      const mark = (start: number, stop: number): void => {
        if (stop > start) spans.push({ start: at + start, end: at + stop, anchor: at });
      };
      this.#followers = this.#followers.filter((follower) => follower(line, mark));
      at = end + 1;
    }
    return to;
  }
}

function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

export function applyMasks(text: string, spans: readonly Span[]): string {
  let [masked, copied] = ["", 0];
  for (const { start, end } of spans) {
    if (start > copied || masked === "") masked += text.slice(copied, start) + MASK;
    copied = Math.max(copied, end);
  }
  return masked + text.slice(copied);
}
