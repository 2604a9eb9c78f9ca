import type { Plan, Target } from "../core/plan.ts";
import type { Verdict } from "../core/verdict.ts";
import { currentKubeContext } from "../exec/local/kubeconfig.ts";
import { type Graded, gradePlan } from "./grading.ts";
import type { Ruling } from "./policy/policy.ts";
import type { Session } from "./session.ts";
import type { ToolContext } from "./tool.ts";

export interface Judgement extends Graded, Ruling {
  /** The plan's target, with the local user and the Kubernetes context that it will really use. */
  target: Target;
}

/** Grades a plan and decides it. */
export async function judge(
  tool: string,
  plan: Pick<Plan, "target" | "effects">,
  session: Session,
  context: ToolContext,
): Promise<Judgement> {
  const decideFor = (target: Target, verdict: Verdict): Ruling => decide(session, tool, target, verdict);
  const graded = await gradePlan(plan, context, (verdict) => decideFor(plan.target, verdict).decision === "deny");
  const target = await completeTarget(plan.target, graded.verdict, session);
  return { ...graded, ...decideFor(target, graded.verdict), target };
}

export function decide(session: Session, tool: string, target: Target, verdict: Verdict): Ruling {
  const isOriginGranted = (origin: string): boolean => session.grants.find(session.caller, origin) !== undefined;
  return session.policy.decide({ tool, target, verdict, callerMode: session.callerMode, isOriginGranted });
}

export async function completeTarget(target: Target, { parts }: Verdict, { settings }: Session): Promise<Target> {
  if (target.hosts || target.service) return target;
  const local = { ...target, user: settings.user };
  if (target.context || !parts.some((part) => part.context === "" && part.host === undefined)) return local;
  const context = await currentKubeContext(settings);
  return context ? { ...local, context } : local;
}
