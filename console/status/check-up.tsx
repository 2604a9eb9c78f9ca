import { Stethoscope } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../../src/core/result.ts";
import { WaitingBanner } from "../approvals/dialog.tsx";
import { api } from "../lib/api.ts";
import { useLoad } from "../lib/requests.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { ResultText } from "../parts/result.tsx";
import { Loading, Problem } from "../parts/states.tsx";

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
    (signal) => api<Result>("check-up", { body: { host }, signal }),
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
  if (error || !value || value.status === "error") return <Problem error={error ?? value?.text} retry={reload} />;
  return <ResultText result={value} />;
}
