import type { Risk } from "../../core/risk.ts";
import type { Draft } from "../present.ts";
import type { Approval } from "./obtain.ts";
import type { ApprovalRequest } from "./request.ts";
import { wordReasons } from "./wording.ts";

type Reasons = ApprovalRequest["reasons"];
const MAX_REASONS = 8;

const NOT_ANSWERED: Record<string, string> = {
  unanswered: "A person was asked, but nobody answered.",
  unavailable: "Nobody was asked: this caller has no way to ask a person.",
  deferred: "A person is being asked.",
};

/** What a model reads when policy refuses its call. */
export function denial(risk: Risk, reasons: Reasons): Draft {
  const next =
    risk === "critical"
      ? "No approval, rule or flag lets a critical call through. Find a narrower way, or leave it to a person."
      : "No approval can lift this. Do not try to reach the same effect another way; tell the user what is needed.";
  return { status: "denied", body: [`Denied, and not run (risk: ${risk}).`, ...list(reasons), next].join("\n") };
}

/** What a model reads when its call needed a yes and did not get one. */
export function notApproved({ id, verdict, note, expires }: Approval, risk: Risk, reasons: Reasons): Draft {
  if (verdict === "declined") {
    const said = note
      ? `Their note: ${note}`
      : "Do not retry it or reach the same effect another way; ask them how to go on.";
    return { status: "denied", body: `Declined by a person, and not run.\n${said}` };
  }
  const head = [`Not run: this needs a person's approval (risk: ${risk}).`, ...list(reasons)];
  if (!expires) {
    const lapsed = "The request expired with no answer, or another call used it. Repeat the call to ask again.";
    return { status: "denied", body: [...head, lapsed].join("\n") };
  }
  const next = `Ask the user to run "opsbelt approve ${id}" in a terminal, or to approve it in the opsbelt console, before ${expires.slice(11, 16)} UTC. Then repeat this exact call.`;
  return { status: "pending", approval_id: id, body: [...head, NOT_ANSWERED[verdict], next].join("\n") };
}

function list(reasons: Reasons): string[] {
  const lines = wordReasons(reasons.slice(0, MAX_REASONS)).map((line) => `- ${line}`);
  return reasons.length > MAX_REASONS ? [...lines, `- and ${reasons.length - MAX_REASONS} more`] : lines;
}
