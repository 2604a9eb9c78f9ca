import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { wordDuration } from "../../src/agent/wording.ts";
import { describeTarget } from "../../src/runtime/action.ts";
import type { AuditRecord } from "../../src/runtime/audit/record.ts";
import { moment, shown, timeAs } from "../lib/format.ts";
import { RiskBadge, type Tone } from "../parts/badge.tsx";
import { CodeBlock } from "../parts/code.tsx";
import { Facts } from "../parts/page.tsx";

export function RecordRow({ record }: { record: AuditRecord }): VNode {
  const [open, setOpen] = useState(false);
  const { time, risk, action, target, tool, caller, approval, duration_ms } = record;
  const [outcome, tone] = outcomeOf(record);
  const where = target && describeTarget(target);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="columns">
        <time class="muted" dateTime={time}>
          {moment(time, "second")}
        </time>
        <span>
          <RiskBadge risk={risk} />
        </span>
        <span class="what">
          <code class="one-line">{shown(action.slice(0, 300))}</code>
          <span class="one-line muted">{shown([tool, where].filter(Boolean).join(" · "))}</span>
        </span>
        <span class="one-line">{shown(caller)}</span>
        <span class={`state ${tone}`}>{outcome}</span>
      </summary>
      {open && (
        <div class="record">
          <CodeBlock text={action} />
          <Facts
            of={{
              Time: timeAs("full", time),
              Target: where,
              Caller: `${caller}, as ${record.user}, in ${record.mode} mode`,
              Decision: record.decision,
              Reason: record.reason,
              Approval: approval && `${approval.verdict}${approval.by ? ` by ${approval.by}` : ""}`,
              Outcome: [record.outcome.replace("_", " "), record.status].filter(Boolean).join(", "),
              "Exit code": record.exit_code?.toString(),
              Took: duration_ms === undefined ? undefined : wordDuration(duration_ms),
              Call: record.call_id,
            }}
          />
        </div>
      )}
    </details>
  );
}

function outcomeOf({ outcome, decision, approval, status, exit_code }: AuditRecord): [string, Tone] {
  if (outcome === "started") return ["Running", "info"];
  if (outcome === "unknown") return ["Unknown", "high"];
  if (outcome === "stopped") return ["Stopped", "warn"];
  if (outcome === "finished") {
    if (status !== "ok" && status !== "running") return [exit_code ? `Exit ${exit_code}` : "Failed", "high"];
    return [approval ? "Approved, ran" : "Ran", "good"];
  }
  if (decision === "deny") return ["Refused", "bad"];
  if (approval?.verdict === "declined") return ["Rejected", "bad"];
  return approval && status !== "error" ? ["Asked, not run", "warn"] : ["Not run", "plain"];
}
