import type { Settings } from "../config/settings.ts";
import { resolvePath } from "../core/paths.ts";
import type { Plan } from "../core/plan.ts";
import type { Ending } from "../core/process.ts";
import { higherRisk } from "../core/risk.ts";
import type { Verdict } from "../core/verdict.ts";
import { inspectPath } from "../exec/local/inspect.ts";
import type { ToolContext } from "./tool.ts";

export interface Graded {
  verdict: Verdict;
  /** Hosts that could not be asked what the grader needed to know. */
  unreachable: Map<string, Ending>;
}

type Gradable = Pick<Plan, "target" | "effects">;
type Grader = typeof import("../risk/grade.ts");

let loading: Promise<Grader> | undefined;

/** Listing tools needs none of it. */
function loadGrader(): Promise<Grader> {
  loading ??= import("../risk/grade.ts");
  return loading;
}

/** Grades a plan where it will run: the grader is pure, so this looks up what it asks about paths and shells. */
export async function gradePlan(
  plan: Gradable,
  context: ToolContext,
  isRefused: (verdict: Verdict) => boolean,
): Promise<Graded> {
  if (plan.target.hosts) return gradeOnHosts(plan, context, isRefused);
  const { gradeEffects } = await loadGrader();
  const { settings, local } = context;
  const place = { home: settings.home, cwd: plan.target.cwd ?? settings.cwd };
  const inspect = (path: string): ReturnType<typeof inspectPath> => inspectPath(resolvePath(path, place));
  const verdict = gradeEffects(plan.effects, { ...knowledge(settings), ...place, shell: local.shell.kind, inspect });
  return { verdict, unreachable: new Map() };
}

/** Grades a command without looking at any machine. */
export async function gradeUnseen(command: string, settings: Settings): Promise<Verdict> {
  const { gradeEffects } = await loadGrader();
  return gradeEffects([{ kind: "script", script: command }], { ...knowledge(settings), home: settings.home });
}

async function gradeOnHosts(
  { target, effects }: Gradable,
  context: ToolContext,
  isRefused: (verdict: Verdict) => boolean,
): Promise<Graded> {
  const { gradeEffects } = await loadGrader();
  const { settings, ssh } = context;
  const base = { ...knowledge(settings), ...(target.cwd ? { cwd: target.cwd } : {}) };
  const destinations = new Set<string>();
  // The mildest reading: what is refused even so needs no connection.
  const mildest = gradeEffects(effects, {
    ...base,
    inspect: (path, purpose) => (purpose === "write" && destinations.add(path) ? { type: "missing" } : undefined),
  });
  const unreachable = new Map<string, Ending>();
  if ((mildest.syntax === "plain" && destinations.size === 0) || isRefused(mildest))
    return { verdict: mildest, unreachable };

  const signal = (target.hosts?.length ?? 0) > 1 ? halfTheTime(context) : context.signal;
  const verdicts = await Promise.all(
    (target.hosts ?? []).map(async ({ name }) => {
      // A destination that turns out to be a folder raises a second question: what is inside it.
      for (let paths = [...destinations], round = 1; ; round++) {
        const survey = await ssh.survey(name, paths, signal);
        if ("failure" in survey) {
          unreachable.set(name, survey.failure);
          return mildest;
        }
        if (survey.shell === "bash" && paths.length === 0) return mildest;
        const asked = new Set(paths);
        const verdict = gradeEffects(effects, {
          ...base,
          shell: survey.shell,
          inspect: (path, purpose) => (purpose === "write" && asked.add(path) ? survey.paths.get(path) : undefined),
        });
        if (asked.size === paths.length || round === 2) return verdict;
        paths = [...asked];
      }
    }),
  );
  return { verdict: [...new Set(verdicts)].reduce(combine), unreachable };
}

/** One hung host must not use up the time that the rest of a fleet needs to answer. */
function halfTheTime({ signal, deadline }: ToolContext): AbortSignal {
  const ms = (deadline - Date.now()) / 2;
  const half = new AbortController();
  setTimeout(() => half.abort(new Error(`No answer within ${Math.ceil(ms / 1000)} s`)), ms).unref();
  return AbortSignal.any([signal, half.signal]);
}

function combine(a: Verdict, b: Verdict): Verdict {
  const isNew = (part: Verdict["parts"][number]): boolean =>
    !a.parts.some(({ text, reason }) => text === part.text && reason === part.reason);
  return {
    ...a,
    risk: higherRisk(a.risk, b.risk),
    parts: [...a.parts, ...b.parts.filter(isNew)],
    readsCredentials: a.readsCredentials || b.readsCredentials,
  };
}

function knowledge({ ownPaths, programs }: Settings): Pick<Settings, "ownPaths" | "programs"> {
  return { ownPaths, programs };
}
