import type { Settings } from "../../config/settings.ts";
import type { Target } from "../../core/plan.ts";
import { atLeast, type Decision, type Mode, type Risk, stricterMode } from "../../core/risk.ts";
import type { Part, Verdict } from "../../core/verdict.ts";
import type { Match } from "./command-pattern.ts";
import { namer, type Place, routeOf } from "./places.ts";
import { type CompiledRule, compileRules, matchRule } from "./rules.ts";

export interface Question {
  tool: string;
  target: Target;
  verdict: Verdict;
  /** The caller's own mode, when it has one. */
  callerMode: Mode | undefined;
  /** Whether a person has already agreed to contact with this origin. */
  isOriginGranted(origin: string): boolean;
}

export interface Objection {
  decision: "ask" | "deny";
  /** The part of the plan, as written. */
  text: string;
  reason: string;
  /** Set when the question is about contacting this origin. */
  origin?: string;
}

export interface Ruling {
  decision: Decision;
  /** The strictest mode among the places that the call reaches. */
  mode: Mode;
  /** What stands behind the decision; none when it is `allow`. */
  objections: Objection[];
}

const ASKS_FROM: Record<Exclude<Mode, "readonly">, Risk> = { strict: "medium", balanced: "high" };

/** Decides each part of a plan, in each place, from its level, the mode and the rules. The strictest answer holds. */
export class Policy {
  readonly #settings: Settings;
  readonly #rules: CompiledRule[];
  readonly #namesOf: ReturnType<typeof namer>;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#rules = compileRules(settings);
    this.#namesOf = namer(settings);
  }

  /** A host's mode replaces the configured one, but is never looser than `--mode` or the caller's. */
  modeAt(host: Place, callerMode: Mode | undefined): Mode {
    const { ssh, mode, modeLimit } = this.#settings;
    const own = host ? ssh.hosts[host]?.mode : undefined;
    return [callerMode, modeLimit].reduce<Mode>((a, b) => stricterMode(a, b ?? a), own ?? callerMode ?? mode);
  }

  decide(question: Question): Ruling {
    const { target, verdict, tool, callerMode } = question;
    const places = target.hosts?.map(({ name }) => name) ?? [undefined];
    const parts: Part[] =
      verdict.parts.length > 0 ? verdict.parts : [{ text: tool, risk: "safe", reason: "only reads" }];
    const found = new Map<string, Objection>();
    for (const place of places) {
      for (const objection of parts.flatMap((part) => this.#objectionsTo(part, place, question))) {
        found.set(`${objection.text}\0${objection.reason}`, objection);
      }
    }
    const denials = [...found.values()].filter(({ decision }) => decision === "deny");
    const objections = denials.length > 0 ? denials : [...found.values()];
    const mode = places.map((place) => this.modeAt(place, callerMode)).reduce(stricterMode);
    return { decision: objections[0]?.decision ?? "allow", mode, objections };
  }

  #objectionsTo(part: Part, place: Place, question: Question): Objection[] {
    const { tool, target, verdict, callerMode } = question;
    const object = (decision: Objection["decision"], reason: string): Objection => ({
      decision,
      text: part.text,
      reason,
    });
    if (part.risk === "critical") return [object("deny", part.reason)];

    const { through, changes, isStrange } = routeOf(part, place, this.#settings);
    const mode = through.map((each) => this.modeAt(each, callerMode)).reduce(stricterMode);
    if (mode === "readonly" && part.risk !== "safe")
      return [object("deny", `${part.reason}, and the mode is readonly`)];

    const context = part.context === "" ? (target.context ?? null) : part.context;
    const matchesAt = (places: Place[], rule: CompiledRule): Match[] =>
      places.map((each) => matchRule(rule, { tool, part, context, hostNames: this.#namesOf(each) }));
    // The output and job tools have no effects, and answer only to rules that name them.
    const rules = verdict.parts.length > 0 ? this.#rules : this.#rules.filter((rule) => rule.tools);

    const objections: Objection[] = [];
    const allowedBy: CompiledRule[] = [];
    for (const rule of rules) {
      const cite = (says: string): string =>
        `${part.reason}, and rule ${rule.number} ${says}${rule.reason ? `: ${rule.reason}` : ""}`;
      const matches = matchesAt(rule.action === "allow" ? changes : through, rule);
      if (rule.action === "allow") {
        if (matches.every((match) => match === "yes")) allowedBy.push(rule);
      } else if (matches.includes("yes")) {
        objections.push(object(rule.action, cite(rule.action === "deny" ? "denies it" : "asks about it")));
      } else if (matches.includes("maybe")) {
        objections.push(object("ask", cite("may apply to it")));
      }
    }

    // A rule that only names origins settles who may be contacted, not what may be done to them.
    const mayAct = allowedBy.some((rule) => !rule.origins || rule.command || rule.tools);
    const mayContact = allowedBy.some((rule) => rule.origins || rule.command || rule.tools);
    const needsPerson = mode !== "readonly" && atLeast(part.risk, ASKS_FROM[mode]);
    if (needsPerson && !mayAct && objections.length === 0) objections.push(object("ask", part.reason));
    if (isStrange) {
      objections.push(
        object("ask", `connects to ${part.host ?? "a host named at run time"}, which is not a known host`),
      );
    }
    if (part.origin && !mayContact && !this.#isFamiliar(part.origin, question)) {
      const reason = `contacts ${part.origin}, which is not configured; a request can carry data out, and a yes covers reads from there for a day`;
      objections.push({ ...object("ask", reason), origin: part.origin });
    }
    return objections;
  }

  #isFamiliar(origin: string, question: Question): boolean {
    const isConfigured = ({ url }: { url: string }): boolean => URL.canParse(url) && new URL(url).origin === origin;
    return Object.values(this.#settings.services).some(isConfigured) || question.isOriginGranted(origin);
  }
}
