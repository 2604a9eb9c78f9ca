import { Check, Copy } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { shown } from "../lib/format.ts";
import { IconButton } from "./icon.tsx";

export function CodeBlock({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  // What is copied is what is seen: a hidden control character must not reach a terminal.
  const seen = shown(text);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(seen);
    setCopied(true);
    setTimeout(() => setCopied(false), 1_500);
  }
  return (
    <div class="code-block">
      <pre class="code">{seen}</pre>
      {isSecureContext && <IconButton of={copied ? Check : Copy} label={copied ? "Copied" : "Copy"} onClick={copy} />}
    </div>
  );
}

/** Text with the stretches that `parts` name marked. */
export function Marked({ text, parts }: { text: string; parts: string[] }): VNode {
  const whole = shown(text);
  const marked = new Uint8Array(whole.length);
  for (const part of new Set(parts.filter(Boolean).map(shown))) {
    for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + part.length)) {
      marked.fill(1, at, at + part.length);
    }
  }
  const pieces: (VNode | string)[] = [];
  for (let start = 0; start < whole.length;) {
    const next = marked.indexOf(marked[start] ? 0 : 1, start);
    const piece = whole.slice(start, next < 0 ? undefined : next);
    pieces.push(marked[start] ? <mark>{piece}</mark> : piece);
    start += piece.length;
  }
  return <>{pieces}</>;
}
