import { OpsbeltError } from "../core/errors.ts";
import { wordReasons } from "./approvals/wording.ts";
import { gradeUnseen } from "./grading.ts";
import { completeTarget, decide } from "./judge.ts";
import type { Session } from "./session.ts";
import type { Assessment } from "./types.ts";

export async function assess(command: string, session: Session): Promise<Assessment> {
  try {
    const verdict = await gradeUnseen(command, session.settings);
    const { decision, objections } = decide(session, "shell", await completeTarget({}, verdict, session), verdict);
    const causes = objections.length > 0 ? objections : verdict.parts.filter((part) => part.risk === verdict.risk);
    return { risk: verdict.risk, decision, reasons: wordReasons(causes) };
  } catch (error) {
    // Past the grader's limits, a call is refused outright.
    if (error instanceof OpsbeltError) return { risk: "high", decision: "deny", reasons: [error.message] };
    throw error;
  }
}
