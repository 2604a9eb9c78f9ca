import { Info, ShieldAlert } from "lucide";
import type { VNode } from "preact";
import { counted } from "../../src/core/text.ts";
import type { ApprovalRequest } from "../../src/runtime/approvals/request.ts";
import { useShared } from "../lib/context.ts";
import { shown } from "../lib/format.ts";
import { RiskBadge } from "../parts/badge.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { AnswerForm, RequestDetails, TimeLeft } from "./panel.tsx";

/** It stays on the request that it was opened for, whatever arrives or leaves meanwhile. */
export function ApprovalDialog({ request, onClose }: { request: ApprovalRequest; onClose(): void }): VNode {
  const isOpen = useShared().overview.pending.some(({ id }) => id === request.id);
  return (
    <Dialog title="Approve this call?" onClose={onClose}>
      <div class="meta">
        <RiskBadge risk={request.risk} />
        <span>{shown(`${request.tool} call from ${request.caller}`)}</span>
        {isOpen && <TimeLeft until={request.expires} />}
      </div>
      <RequestDetails request={request} />
      {isOpen ? (
        <AnswerForm request={request} onAnswered={onClose} />
      ) : (
        <div class="notice info" role="status">
          <Icon of={Info} /> <span>This request is closed: it was answered, has expired, or its caller has gone.</span>
        </div>
      )}
    </Dialog>
  );
}

/** Points to the requests that the view does not show itself. */
export function WaitingBanner({ except = [] }: { except?: (string | undefined)[] }): VNode | null {
  const { overview, review } = useShared();
  const waiting = overview.pending.filter(({ id }) => !except.includes(id));
  const [first] = waiting;
  if (!first) return null;
  return (
    <div class="banner warn" role="status">
      <Icon of={ShieldAlert} />
      <span class="one-line">
        <strong>{counted(waiting.length, "call waits", "calls wait")} for approval</strong>{" "}
        <code>{shown(first.action.slice(0, 200))}</code>
      </span>
      <button type="button" class="button small" onClick={() => review(first)}>
        Review
      </button>
    </div>
  );
}
