import { ShieldCheck } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import type { Target } from "../../src/core/plan.ts";
import type { Risk } from "../../src/core/risk.ts";
import { clip } from "../../src/core/text.ts";
import { describeTarget } from "../../src/runtime/action.ts";
import type { Grant } from "../../src/runtime/approvals/grants.ts";
import type { AuditRecord } from "../../src/runtime/audit/record.ts";
import { api } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { moment, shown } from "../lib/format.ts";
import { useNow } from "../lib/hooks.ts";
import { useAction, useLoad } from "../lib/requests.ts";
import { Badge, RiskBadge } from "../parts/badge.tsx";
import { Page, Section } from "../parts/page.tsx";
import { Empty, Problem } from "../parts/states.tsx";
import { TimeLeft } from "./panel.tsx";

const HOUR = 60 * 60 * 1000;

export function ApprovalsView(): VNode {
  const { overview, review } = useShared();
  const { pending, approved, grants } = overview;
  return (
    <Page title="Approvals" hint="Calls that wait for you, from every opsbelt process that you run.">
      <div class="card rows">
        {pending.map((request) => (
          <CallRow key={request.id} call={request} detail={<TimeLeft until={request.expires} />}>
            <button type="button" class="button primary" onClick={() => review(request)}>
              Review
            </button>
          </CallRow>
        ))}
        {approved.map((request) => (
          <CallRow key={request.id} call={request} detail={<span>runs when its caller repeats the call</span>}>
            <Badge tone="good">approved</Badge>
          </CallRow>
        ))}
        {pending.length + approved.length === 0 && (
          <Empty icon={ShieldCheck} title="Nothing is waiting">
            When an agent, an MCP client or the command line needs a yes, the request appears here.
          </Empty>
        )}
      </div>
      <Section title="Standing grants" hint="What a caller may repeat without asking.">
        <div class="card rows">
          {grants.map((grant) => (
            <GrantRow key={grant.id} grant={grant} />
          ))}
          {grants.length === 0 && <p class="row muted">No grants.</p>}
        </div>
      </Section>
      <Refused />
    </Page>
  );
}

interface CallRowProps {
  call: { action: string; caller: string; risk?: Risk; target?: Target; reason?: string };
  detail: VNode;
  children: ComponentChildren;
}

function CallRow({ call, detail, children }: CallRowProps): VNode {
  return (
    <div class="row">
      <div class="grow">
        <code class="command">{shown(clip(call.action, 400))}</code>
        {call.reason && <p class="muted">{shown(clip(call.reason.replace(`${call.action}: `, "It "), 400))}</p>}
        <div class="meta">
          <RiskBadge risk={call.risk} />
          {call.target && <span>{shown(clip(describeTarget(call.target), 120))}</span>}
          <span>from {shown(call.caller)}</span>
          {detail}
        </div>
      </div>
      {children}
    </div>
  );
}

function GrantRow({ grant }: { grant: Grant }): VNode {
  const revoke = useAction(() => api(`grants/${grant.id}`, { method: "DELETE" }));
  return (
    <div class="row">
      <div class="grow">
        <code class="command">{shown(grant.covers)}</code>
        <div class="meta">
          <span>for {shown(grant.caller)}</span>
          <span>by {shown(grant.by)}</span>
          <TimeLeft until={grant.expires} />
        </div>
        <Problem error={revoke.error} />
      </div>
      <button type="button" class="button" disabled={revoke.busy} onClick={revoke.run}>
        Revoke
      </button>
    </div>
  );
}

function Refused(): VNode | null {
  const now = useNow(5_000);
  // The text search spares the server from parsing the records of all other calls.
  const query = { decision: "deny", grep: "deny", since: now - HOUR, limit: 5 };
  const { value: records = [] } = useLoad((signal) => api<AuditRecord[]>("audit", { query, signal }), [now]);
  if (records.length === 0) return null;
  return (
    <Section title="Refused" hint="The latest in the past hour. No approval can let these through.">
      <div class="card rows">
        {records.map((record) => (
          <CallRow key={record.call_id} call={record} detail={<span>{moment(record.time, "minute")}</span>}>
            <Badge tone="bad">refused</Badge>
          </CallRow>
        ))}
      </div>
    </Section>
  );
}
