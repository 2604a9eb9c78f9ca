import { Maximize2 } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../../src/core/result.ts";
import { shown } from "../lib/format.ts";
import { Icon } from "./icon.tsx";
import { OutputDialog } from "./output-dialog.tsx";

const MARKERS = ["exit_code", "approval_id", "job_id", "output_id"] as const;
/** In a fleet's text, each host whose output was cut has one. */
const INNER_OUTPUT = /^\[output_id=(out_\w+)\]$/m;

/** A result's text, without the markers that are there for a model, and a way to whatever was cut from it. */
export function ResultText({ result }: { result: Result }): VNode {
  const [opened, open] = useState<string>();
  const text = MARKERS.reduce((rest, name) => {
    const marker = `[${name}=${result[name]}]`;
    return rest.endsWith(marker) ? rest.slice(0, -marker.length).trimEnd() : rest;
  }, result.text);
  const opener = (id: string): VNode => (
    <button type="button" class="button small" onClick={() => open(id)}>
      <Icon of={Maximize2} /> Open full output
    </button>
  );
  const pieces = shown(text).split(INNER_OUTPUT);
  return (
    <>
      <pre
        class={`output ${text ? "" : "muted"} ${result.exit_code === undefined && result.status !== "ok" ? "verbatim" : ""}`}
      >
        {text ? pieces.map((piece, index) => (index % 2 === 0 ? piece : opener(piece))) : "No output."}
      </pre>
      {result.output_id && (
        <div class="card-foot">
          <span class="muted">The rest is stored.</span>
          {opener(result.output_id)}
        </div>
      )}
      {opened && <OutputDialog id={opened} onClose={() => open(undefined)} />}
    </>
  );
}
