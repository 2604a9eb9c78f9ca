import type { Settings } from "../../config/settings.ts";
import type { Target } from "../../core/plan.ts";
import { atLeast, type Decision, type Mode, type Risk, stricterMode } from "../../core/risk.ts";
import type { Part, Verdict } from "../../core/verdict.ts";
import { knownHosts } from "../../exec/ssh/hosts.ts";
import { type CompiledRule, compileRules, matchRule, type Subject } from "./rules.ts";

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

const LOCAL = "local";
const ASKS_FROM: Record<Exclude<Mode, "readonly">, Risk> = { strict: "medium", balanced: "high" };

/** Decides each part of a plan, in each place, from its level, the mode and the rules. The strictest answer holds. */
export class Policy {
  readonly #settings: Settings;
  readonly #rules: CompiledRule[];

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#rules = compileRules(settings);
  }

  /** A host's mode replaces the configured one, but is never looser than `--mode` or the caller's. */
  modeAt(host: string | undefined, callerMode: Mode | undefined): Mode {
    const { ssh, mode, modeLimit } = this.#settings;
    const own = host === undefined ? undefined : ssh.hosts[host]?.mode;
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

  #objectionsTo(part: Part, place: string | undefined, question: Question): Objection[] {
    const object = (decision: Objection["decision"], reason: string): Objection => ({
      decision,
      text: part.text,
      reason,
    });
    if (part.risk === "critical") return [object("deny", part.reason)];

    // A nested ssh answers to the policy of both ends.
    const hop = typeof part.host === "string" ? this.#knownName(part.host) : undefined;
    const mode = stricterMode(this.modeAt(place, question.callerMode), this.modeAt(hop ?? place, question.callerMode));
    if (mode === "readonly" && part.risk !== "safe")
      return [object("deny", `${part.reason}, and the mode is readonly`)];

    const context = part.context === "" ? (question.target.context ?? null) : part.context;
    const subjectAt = (host: string | null): Subject => ({
      tool: question.tool,
      part,
      context,
      hostNames: this.#namesOf(host),
    });
    const origin = subjectAt(place ?? LOCAL);
    const landing = part.host === undefined ? origin : subjectAt(hop ?? part.host);
    // The output and job tools have no effects, and answer only to rules that name them.
    const rules = question.verdict.parts.length > 0 ? this.#rules : this.#rules.filter((rule) => rule.tools);

    const objections = rules.flatMap((rule) => {
      const matches = rule.action === "allow" ? [] : [matchRule(rule, origin), matchRule(rule, landing)];
      const why = rule.reason ? `: ${rule.reason}` : "";
      if (matches.includes("yes")) {
        const says = rule.action === "deny" ? "denies it" : "asks about it";
        return object(rule.action === "deny" ? "deny" : "ask", `${part.reason}, and rule ${rule.number} ${says}${why}`);
      }
      return matches.includes("maybe")
        ? object("ask", `${part.reason}, and rule ${rule.number} may apply to it${why}`)
        : [];
    });

    const allowedBy = rules.filter((rule) => rule.action === "allow" && matchRule(rule, landing) === "yes");
    // A rule that only names origins settles who may be contacted, not what may be done to them.
    const allowed = allowedBy.some((rule) => !rule.origins || rule.command || rule.tools);
    if (objections.length === 0 && !allowed && mode !== "readonly" && atLeast(part.risk, ASKS_FROM[mode])) {
      objections.push(object("ask", part.reason));
    }
    if (part.host !== undefined && hop === undefined && !allowedBy.some((rule) => rule.hosts)) {
      objections.push(
        object("ask", `connects to ${part.host ?? "a host named at run time"}, which is not a known host`),
      );
    }
    if (
      part.origin &&
      !allowedBy.some((rule) => rule.origins || rule.command || rule.tools) &&
      !this.#isFamiliar(part.origin, question)
    ) {
      const reason = `contacts ${part.origin}, which is not configured; a request can carry data out`;
      objections.push({ ...object("ask", reason), origin: part.origin });
    }
    return objections;
  }

  #isFamiliar(origin: string, question: Question): boolean {
    const isConfigured = ({ url }: { url: string }): boolean => URL.canParse(url) && new URL(url).origin === origin;
    return Object.values(this.#settings.services).some(isConfigured) || question.isOriginGranted(origin);
  }

  /** The known host that an ssh destination means, by its alias or its configured address. */
  #knownName(destination: string): string | undefined {
    const wanted = destination.toLowerCase();
    const isWanted = (name: string): boolean =>
      name.toLowerCase() === wanted || this.#settings.ssh.hosts[name]?.hostname?.toLowerCase() === wanted;
    return knownHosts(this.#settings).find(isWanted);
  }

  #namesOf(host: string | null): string[] | null {
    if (host === null) return null;
    const groups = Object.entries(this.#settings.ssh.groups).filter(([, members]) => members.includes(host));
    return [host, ...groups.map(([name]) => name)];
  }
}
