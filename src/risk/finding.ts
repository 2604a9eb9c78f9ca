import { atLeast, type Risk } from "../core/risk.ts";
import type { Part } from "../core/verdict.ts";
import type { Frame } from "./frame.ts";
import { display } from "./value.ts";

const MAX_REASONS = 3;

type Reach = Pick<Part, "host" | "context" | "origin">;

/** One part of a verdict while it is being worked out. It keeps the highest level noted, and that level's reasons. */
export class Finding {
  readonly frame: Frame;
  readonly text: string;
  risk: Risk = "safe";
  revealsCredentials = false;
  protected reach: Reach | undefined;
  private reasons: string[] = [];

  constructor(frame: Frame, text: string) {
    this.frame = frame;
    this.text = text;
  }

  note(risk: Risk, reason: string): void {
    if (!atLeast(risk, this.risk)) return;
    if (risk !== this.risk) this.overrule(risk, reason);
    else if (this.reasons.length < MAX_REASONS && !this.reasons.includes(reason)) this.reasons.push(reason);
  }

  overrule(risk: Risk, reason: string): void {
    this.risk = risk;
    this.reasons = [reason];
  }

  /** Its output may hold bare credentials. */
  reveals(reason: string): void {
    this.revealsCredentials = true;
    this.frame.report.readsCredentials = true;
    this.note("high", reason);
  }

  neverEnds(): void {
    if (!this.frame.bounded) this.frame.report.endless = true;
  }

  /** A part names one host and one origin, so each further one becomes a part of its own. */
  reaches<Key extends keyof Reach>(key: Key, value: Exclude<Reach[Key], undefined>): void {
    const earlier = this.reach?.[key];
    if (earlier === undefined) this.reach = { ...this.reach, [key]: value };
    else if (earlier !== value) {
      const further = new Finding(this.frame, this.text);
      further.note("safe", `also contacts ${value ?? "a host that is known only when it runs"}`);
      further.reaches(key, value);
      further.submit();
    }
  }

  /** A command is always a part. Anything else is one only when policy has something to judge. */
  submit(words?: (string | null)[]): void {
    if (words || this.risk !== "safe" || this.reach) this.frame.report.add(this.toPart(words));
  }

  toPart(words?: (string | null)[]): Part {
    const { wrappers, host, context } = this.frame;
    const reason = display(this.reasons.join("; ")) || "only reads";
    const part: Part = { text: display(this.text), risk: this.risk, reason };
    if (words) part.words = words;
    if (wrappers.length > 0) part.wrappers = wrappers;
    if (host !== undefined) part.host = host;
    if (context !== undefined) part.context = context;
    return this.reach ? Object.assign(part, this.reach) : part;
  }
}

/** Adds a part that is not a command. */
export function flag(frame: Frame, text: string, risk: Risk, reason: string): void {
  const finding = new Finding(frame, text);
  finding.note(risk, reason);
  finding.submit();
}
