import { Maximize2 } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../../src/core/result.ts";
import { shown } from "../lib/format.ts";
import { Icon } from "./icon.tsx";
import { OutputDialog } from "./output-dialog.tsx";

/** A result's text, without the markers at its end, which are there for a model. */
export function ResultText({ result }: { result: Result }): VNode {
  const names = ["exit_code", "approval_id", "job_id", "output_id"] as const;
  const text = names.reduce((rest, name) => {
    const marker = `[${name}=${result[name]}]`;
    return rest.endsWith(marker) ? rest.slice(0, -marker.length).trimEnd() : rest;
  }, result.text);
  return text ? <pre class="output">{shown(text)}</pre> : <p class="output muted">No output.</p>;
}

/** Opens the whole of an output that was cut. */
export function FullOutput({ id }: { id: string | undefined }): VNode | null {
  const [open, setOpen] = useState(false);
  if (!id) return null;
  return (
    <div class="card-foot">
      <span class="muted">This is an excerpt.</span>
      <button type="button" class="button small" onClick={() => setOpen(true)}>
        <Icon of={Maximize2} /> Open full output
      </button>
      {open && <OutputDialog id={id} onClose={() => setOpen(false)} />}
    </div>
  );
}
