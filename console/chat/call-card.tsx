import {
  Ban,
  Check,
  ChevronRight,
  CircleHelp,
  type IconNode,
  LoaderCircle,
  ShieldAlert,
  TriangleAlert,
  X,
} from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { wordDuration } from "../../src/agent/wording.ts";
import { clip } from "../../src/core/text.ts";
import { describeTarget } from "../../src/runtime/action.ts";
import type { ShownCall } from "../../src/web/api/types.ts";
import { AnswerForm, RequestDetails, TimeLeft } from "../approvals/panel.tsx";
import { useShared } from "../lib/context.ts";
import { shown, timeAs } from "../lib/format.ts";
import { RiskBadge, type Tone } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";
import { ResultText } from "../parts/result.tsx";
import { Chart } from "./chart.tsx";
import { Fleet } from "./fleet.tsx";

/** One tool call. While it waits for a person, the card is the question. */
export function CallCard({ call, live }: { call: ShownCall; live: boolean }): VNode {
  const { action, tool, target, risk, result, figure, approval, duration_ms } = call;
  const request = useShared().overview.pending.find(({ id }) => id === call.asks);
  const [toggled, setToggled] = useState<boolean>();

  if (request && !result) {
    return (
      <article class="card call asking" aria-label="Approval needed">
        <header>
          <Icon of={ShieldAlert} /> <strong>Approval needed</strong>
          <div class="meta">
            <RiskBadge risk={request.risk} /> <span>{shown(tool)}</span> <TimeLeft until={request.expires} />
          </div>
        </header>
        <RequestDetails request={request} />
        <AnswerForm request={request} />
      </article>
    );
  }

  const [state, tone, icon] = stateOf(call, live);
  const open = toggled ?? (!figure && (result?.status === "error" || (result?.status === "denied" && !approval)));
  return (
    <article class="card call" aria-label={`${shown(tool)} call`}>
      <button type="button" class="summary" aria-expanded={open} onClick={() => setToggled(!open)}>
        <Icon of={icon} class={icon === LoaderCircle ? "spinning muted" : tone} />
        <span class="grow">
          <code class={open ? "command" : "one-line"}>{shown(open ? action : clip(action, 300)) || shown(tool)}</code>
          <span class="meta">
            <RiskBadge risk={risk} />
            {target && (
              <span>
                {shown(open ? describeTarget(target) : clip(describeTarget({ ...target, cwd: undefined }), 80))}
              </span>
            )}
            <span class={target ? "tool" : ""}>{shown(tool)}</span>
            <span title={timeAs("full", call.time)}>{timeAs("second", call.time)}</span>
            {duration_ms !== undefined && result?.status !== "denied" && <span>{wordDuration(duration_ms)}</span>}
            {approval?.verdict === "approved" && <span title={shown(`by ${approval.by}`)}>approved</span>}
          </span>
        </span>
        <span class={`state ${tone}`}>{state}</span>
        <Icon of={ChevronRight} class="chevron" />
      </button>
      {figure?.kind === "chart" && <Chart {...figure} />}
      {figure?.kind === "fleet" && <Fleet hosts={figure.hosts} />}
      {!result && live && call.progress && <pre class="output muted">{shown(call.progress)}</pre>}
      {open && result && <ResultText result={result} />}
      {open && !result && !live && (
        <p class="output muted">No result was saved. It is running in another process, or the audit has its outcome.</p>
      )}
    </article>
  );
}

function stateOf({ result, approval, figure }: ShownCall, live: boolean): [string, Tone, IconNode] {
  if (!result) return live ? ["Running", "plain", LoaderCircle] : ["No result", "plain", CircleHelp];
  if (figure?.kind === "fleet" && result.status !== "ok") {
    const done = figure.hosts.filter(({ status }) => status === "ok").length;
    return [`${done} of ${figure.hosts.length} done`, "high", TriangleAlert];
  }
  switch (result.status) {
    case "ok":
      return ["Done", "good", Check];
    case "failed":
      return [result.exit_code ? `Exit ${result.exit_code}` : "Failed", "high", TriangleAlert];
    case "running":
      return ["Became a job", "info", CircleHelp];
    case "pending":
      return ["Not approved", "warn", ShieldAlert];
    case "denied":
      return approval?.verdict === "declined" ? ["Rejected", "bad", X] : ["Refused", "bad", Ban];
    case "error":
      return result.fault === "cancelled" ? ["Stopped", "warn", X] : ["Error", "bad", TriangleAlert];
  }
}
