import { CircleCheck, CircleMinus, CircleX, RefreshCw } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Check } from "../../src/core/check.ts";
import { counted } from "../../src/core/text.ts";
import type { Checks } from "../../src/web/api/types.ts";
import { api } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { moment, shown } from "../lib/format.ts";
import { useLoad } from "../lib/requests.ts";
import { Icon, Spinner } from "../parts/icon.tsx";
import { Facts, Page, Section } from "../parts/page.tsx";
import { Loading, Problem } from "../parts/states.tsx";
import { CheckUp } from "./check-up.tsx";

const STATES = {
  failed: { icon: CircleX, tone: "bad", label: "Failed" },
  ok: { icon: CircleCheck, tone: "good", label: "OK" },
  absent: { icon: CircleMinus, tone: "plain", label: "Not set up" },
} as const;

const THIS_MACHINE: Check = { subject: "This machine", state: "ok", detail: "opsbelt runs here" };

export function StatusView(): VNode {
  const { about } = useShared();
  const [round, setRound] = useState(0);
  const load = (signal: AbortSignal): Promise<Checks> =>
    api("checks", round > 0 ? { method: "POST", signal } : { signal });
  const { value: checks, error, loading, reload } = useLoad(load, [round]);
  const actions = (
    <button type="button" class="button" disabled={loading} onClick={() => setRound(round + 1)}>
      {loading ? <Spinner /> : <Icon of={RefreshCw} />} Check again
    </button>
  );
  const checkUp = ({ subject }: Check): ComponentChildren => {
    const host = about.hosts.find((name) => subject === `host ${name}`);
    return about.canCheckUp && host && <CheckUp host={host} />;
  };
  const waiting = loading && !checks && <Loading>Checking</Loading>;

  return (
    <Page
      title="Status"
      hint={checks ? `Checked at ${moment(checks.time, "second")}.` : "What opsbelt can reach."}
      actions={actions}
    >
      <Problem error={error} retry={reload} />
      <Section title="Hosts">
        <div class="card rows">
          <CheckRow check={THIS_MACHINE}>{about.canCheckUp && <CheckUp />}</CheckRow>
          {waiting || <CheckRows checks={checks?.hosts} action={checkUp} />}
        </div>
      </Section>
      <Section title="Services">
        <div class="card rows">
          {waiting || <CheckRows checks={checks?.services} />}
          {checks?.services.length === 0 && (
            <p class="row muted">
              None yet. Add Prometheus, Loki, Grafana and others under services in the configuration.
            </p>
          )}
        </div>
      </Section>
      <Section title="Programs">
        <div class="card rows">{waiting || <CheckRows checks={checks?.programs} />}</div>
      </Section>
      <Section title="This server">
        <div class="card padded">
          <Facts
            of={{
              Version: about.version,
              Mode: about.mode,
              Model: about.model.configured ? about.model.model : "None",
              "MCP callers":
                about.callers
                  .map(({ name, mode, tools }) => `${name}: ${mode}, ${counted(tools, "tool")}`)
                  .join("\n") || "None, so /mcp refuses every request",
            }}
          />
        </div>
      </Section>
    </Page>
  );
}

/** Failures first. */
function CheckRows({ checks = [], action }: { checks?: Check[]; action?(check: Check): ComponentChildren }): VNode {
  const order = Object.keys(STATES);
  return (
    <>
      {checks
        .toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state))
        .map((check) => (
          <CheckRow key={check.subject} check={check}>
            {check.state === "ok" && action?.(check)}
          </CheckRow>
        ))}
    </>
  );
}

function CheckRow({ check, children }: { check: Check; children: ComponentChildren }): VNode {
  const { icon, tone, label } = STATES[check.state];
  return (
    <div class="row check">
      <span class={tone} role="img" aria-label={label} title={label}>
        <Icon of={icon} />
      </span>
      <strong>{shown(check.subject.replace(/^(host|service) /, ""))}</strong>
      <div class="grow">
        <p class="muted">{shown(check.detail)}</p>
        {check.fix && <p>{shown(check.fix)}</p>}
      </div>
      {children}
    </div>
  );
}
