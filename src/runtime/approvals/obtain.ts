import { createHash } from "node:crypto";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import type { Plan } from "../../core/plan.ts";
import { clip } from "../../core/text.ts";
import { bounded, describeTarget } from "../action.ts";
import type { AuditEntry } from "../audit/record.ts";
import { unlessAbandoned } from "../clock.ts";
import { type Judgement, judge } from "../judge.ts";
import type { Session } from "../session.ts";
import type { Preview, Tool, ToolContext } from "../tool.ts";
import type { ApprovalRequest, Reply } from "./request.ts";
import type { ApprovalRecord } from "./store.ts";

const MAX_PENDING = 100;
const ORIGIN_GRANT_MINUTES = 24 * 60;

export interface Petition {
  tool: Tool;
  plan: Plan;
  judgement: Judgement;
  /** The redacted wording of the plan, and of its objections. */
  shown: Pick<ApprovalRequest, "action" | "target" | "reasons">;
  context: ToolContext;
  /** Puts the request to whoever can answer during this call. */
  ask(request: ApprovalRequest): Promise<Reply>;
}

export type Approval = NonNullable<AuditEntry["approval"]> & {
  note?: string | undefined;
  pin?: unknown;
  /** When the request lapses, if it is still pending. */
  expires?: string;
};

/** Binds an approval to the caller, the exact plan, and the reasons that the person was given. */
function digestOf(caller: string, tool: string, { effects, detail }: Plan, judgement: Judgement): string {
  const reasons = judgement.objections.filter(({ origin }) => !origin);
  const bound = [caller, tool, judgement.target, effects, detail, reasons, [...judgement.unreachable.keys()].sort()];
  return createHash("sha256").update(JSON.stringify(bound)).digest("hex");
}

/** Finds or makes the plan's record, asks if nobody has answered, and takes an answer for its one use. */
export async function obtainApproval(petition: Petition, session: Session): Promise<Approval> {
  const { approvals, grants, caller } = session;
  const digest = digestOf(caller, petition.tool.name, petition.plan, petition.judgement);
  const grant = grants.find(caller, digest);
  if (grant) return { id: grant.id, verdict: "granted", by: grant.by };

  const record = recordFor(digest, session) ?? (await openRequest(petition, digest, session));
  const { id, expires } = record.request;
  const reply = record.answer ?? (await petition.ask(record.request));

  if (petition.context.signal.aborted) {
    // The caller has gone, so a later yes must find nothing to approve.
    if (approvals.claim(id)) approvals.remove(id);
    throw petition.context.signal.reason;
  }
  const current = approvals.get(id);
  if (!current) return { id, verdict: "unanswered" };
  if (!current.answer) return { id, verdict: reply.verdict, expires };
  if (!approvals.claim(id)) return { id, verdict: "unanswered" };

  const { answer } = current;
  if (answer.verdict === "declined") {
    approvals.remove(id);
    return { id, ...answer, note: answer.note && session.output.redactor.text(answer.note) };
  }
  addGrants(record, answer, petition.judgement, session);
  return { id, verdict: "approved", by: answer.by, pin: record.pin };
}

/** While a person thought, a link or the default context may have moved. Gives the judgement to run under. */
export async function confirmUnchanged(
  { tool, plan, judgement: before, context }: Omit<Petition, "ask">,
  session: Session,
): Promise<Judgement> {
  const now = await judge(tool.name, plan, session, context);
  // No host could be checked, so none gets the command, even if it is back a moment later.
  if (now.unreachable.size === plan.target.hosts?.length) return { ...before, unreachable: now.unreachable };
  const [approved, current] = [before, now].map((judgement) => digestOf(session.caller, tool.name, plan, judgement));
  if (approved === current) return before;
  throw new OpsbeltError(
    "invalid",
    "The target changed while the call waited for approval. Repeat the call to ask again.",
  );
}

/** Two processes can each open a record for one plan, and a person may answer either. */
function recordFor(digest: string, { approvals }: Session): ApprovalRecord | undefined {
  const records = approvals.list().filter((record) => record.digest === digest);
  return records.find(({ answer }) => answer) ?? records[0];
}

async function openRequest(petition: Petition, digest: string, session: Session): Promise<ApprovalRecord> {
  const { approvals, caller, settings, output } = session;
  const { signal } = petition.context;
  if (approvals.pending().filter((request) => request.caller === caller).length >= MAX_PENDING) {
    throw new OpsbeltError("invalid", `${MAX_PENDING} calls already wait for approval. Have those answered first.`);
  }
  const id = newId("apr");
  const preview = await previewOf(petition, () => approvals.scratchDir(id));
  // The same call may have been made again during the preview.
  const rival = recordFor(digest, session);
  if (rival || signal.aborted) approvals.remove(id);
  signal.throwIfAborted();
  if (rival) return rival;

  const now = Date.now();
  const request: ApprovalRequest = {
    id,
    caller,
    tool: petition.tool.name,
    risk: petition.judgement.verdict.risk,
    ...petition.shown,
    // A grant would let a later call skip the preview that this one is pinned to.
    repeatable: preview?.pin === undefined,
    created: new Date(now).toISOString(),
    expires: new Date(now + settings.approvals.expire_minutes * 60_000).toISOString(),
  };
  if (preview)
    request.preview = bounded(output.redactor.text(preview.text, { maskAll: preview.showsCredentials ?? false }));
  const record = { request, digest, pin: preview?.pin };
  try {
    approvals.create(record);
  } catch (error) {
    const fix = `Free space in ${settings.stateDir}, or make it writable.`;
    throw new OpsbeltError(
      "internal",
      `This needs approval, and the request cannot be stored: ${messageOf(error)}. ${fix}`,
    );
  }
  return record;
}

async function previewOf({ tool, plan, context }: Petition, scratchDir: () => string): Promise<Preview | undefined> {
  try {
    return await unlessAbandoned(tool.preview?.(plan, { ...context, scratchDir }), context.signal);
  } catch (error) {
    return { text: `No preview: ${messageOf(error)}` };
  }
}

function addGrants(
  { request, digest }: ApprovalRecord,
  { by, again }: { by: string; again?: boolean | undefined },
  { objections }: Judgement,
  { grants, caller, settings }: Session,
): void {
  for (const { origin } of objections) {
    if (origin) grants.add(origin, ORIGIN_GRANT_MINUTES, { caller, by, covers: `reads from ${origin}` });
  }
  if (again && request.repeatable) {
    const covers = `${clip(request.action, 300)} on ${describeTarget(request.target)}`;
    grants.add(digest, settings.approvals.grant_minutes, { caller, by, covers });
  }
}
