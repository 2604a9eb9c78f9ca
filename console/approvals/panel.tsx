import { Check, X } from "lucide";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { clip, counted } from "../../src/core/text.ts";
import { describeTarget } from "../../src/runtime/action.ts";
import type { ApprovalRequest } from "../../src/runtime/approvals/request.ts";
import { api } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { roughly, sentence, shown } from "../lib/format.ts";
import { useKept, useNow } from "../lib/hooks.ts";
import { useAction } from "../lib/requests.ts";
import { Marked } from "../parts/code.tsx";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/states.tsx";

/** A click that was on its way when the panel appeared must not approve it. */
const ARM_MS = 600;
const DIFF_LINES = /^(\s*[-+~](?![-+]{2} ).*|@@.*)$/m;
const DIFF_TONES: Record<string, string> = { "+": "added", "-": "removed", "~": "changed", "@": "muted" };

export function TimeLeft({ until }: { until: string }): VNode {
  const left = Date.parse(until) - useNow(1_000);
  return <span>{roughly(left)} left</span>;
}

/** All that a person needs to judge a request. The command is never cut or folded. */
export function RequestDetails({ request }: { request: ApprovalRequest }): VNode {
  const { target, action, reasons, preview } = request;
  const lines = action.split("\n").length;
  return (
    <dl class="facts request">
      <dt>Target</dt>
      <dd>
        <strong>{shown(describeTarget(target))}</strong>
      </dd>
      <dt>Action{lines > 3 && `, ${counted(lines, "line")}`}</dt>
      <dd>
        <pre class="code">
          <Marked text={action} parts={reasons.map(({ text }) => text)} />
        </pre>
      </dd>
      <dt>Why it asks</dt>
      <dd>
        {reasons.map(({ text, reason }) => (
          <p key={text + reason}>
            {text !== action && <code>{clip(shown(text), 120)}</code>}{" "}
            {shown(text === action ? sentence(reason) : reason)}
          </p>
        ))}
      </dd>
      {preview && <dt>Preview</dt>}
      {preview && (
        <dd>
          <pre class="code preview">{coloured(shown(preview.trimEnd()))}</pre>
        </dd>
      )}
    </dl>
  );
}

function coloured(preview: string): (VNode | string)[] {
  return preview.split(DIFF_LINES).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <span key={index} class={DIFF_TONES[piece.trimStart().charAt(0)]}>
        {piece}
      </span>
    ),
  );
}

export function AnswerForm({ request, onAnswered }: { request: ApprovalRequest; onAnswered?(): void }): VNode {
  const { about } = useShared();
  const [note, setNote] = useKept(`note.${request.id}`);
  const [again, setAgain] = useState(false);
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARM_MS);
    return () => clearTimeout(timer);
  }, []);
  const answer = useAction(async (body: object) => {
    await api(`approvals/${request.id}`, { body });
    setNote("");
    onAnswered?.();
  });
  function reject(event: Event): void {
    event.preventDefault();
    void answer.run({ verdict: "declined", note });
  }
  return (
    <form class="answer" onSubmit={reject}>
      <Problem error={answer.error} />
      <input
        type="text"
        aria-label="Note to send if you reject"
        placeholder="Note to send if you reject"
        maxLength={4_000}
        value={note}
        onInput={(event) => setNote(event.currentTarget.value)}
      />
      <button type="submit" class="button" disabled={answer.busy}>
        <Icon of={X} /> Reject
      </button>
      <button
        type="button"
        class="button primary"
        disabled={!armed || answer.busy}
        onClick={() => answer.run({ verdict: "approved", again })}
      >
        <Icon of={Check} /> Approve
      </button>
      {request.repeatable && (
        <label class="choice">
          <input type="checkbox" checked={again} onChange={() => setAgain(!again)} />
          Also allow this exact call for the next {roughly(about.grantMinutes * 60_000)}
        </label>
      )}
    </form>
  );
}
