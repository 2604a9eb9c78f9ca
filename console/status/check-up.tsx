import { Stethoscope } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { CheckUpReport } from "../../src/web/api/types.ts";
import { WaitingBanner } from "../approvals/dialog.tsx";
import { api } from "../lib/api.ts";
import { shown } from "../lib/format.ts";
import { useLoad } from "../lib/requests.ts";
import { Badge, type Tone } from "../parts/badge.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { ResultText } from "../parts/result.tsx";
import { Loading, Problem } from "../parts/states.tsx";

const TONES: Record<string, Tone> = { critical: "bad", warning: "warn" };

/** The read-only check-up of a host, or of this machine. It needs no model. */
export function CheckUp({ host, label = "Check-up" }: { host?: string; label?: string }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="button small" onClick={() => setOpen(true)}>
        <Icon of={Stethoscope} /> {label}
      </button>
      {open && (
        <Dialog title={`Check-up of ${host ?? "this machine"}`} wide onClose={() => setOpen(false)}>
          <Findings host={host} />
        </Dialog>
      )}
    </>
  );
}

function Findings({ host }: { host: string | undefined }): VNode {
  const { value, error, loading, reload } = useLoad(
    (signal) => api<CheckUpReport>("check-up", { body: { host }, signal }),
    [],
  );
  if (loading) {
    return (
      <>
        <WaitingBanner />
        <Loading>Looking at disks, memory, load, units, ports and recent errors</Loading>
      </>
    );
  }
  if (error || value?.result.status !== "ok") return <Problem error={error ?? value?.result.text} retry={reload} />;
  if (value.findings.length === 0) return <ResultText result={value.result} />;
  return (
    <>
      <div class="card rows">
        {value.findings.map(({ severity, message, next }) => (
          <div key={message} class="row finding">
            <Badge tone={TONES[severity]}>{severity}</Badge>
            <div class="grow">
              <p>{shown(message)}</p>
              {next && <code class="muted">{shown(next)}</code>}
            </div>
          </div>
        ))}
      </div>
      <details class="report">
        <summary>All readings</summary>
        <ResultText result={value.result} />
      </details>
    </>
  );
}
