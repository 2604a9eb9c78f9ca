import { ArrowUp, Square } from "lucide";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { useAction } from "../lib/requests.ts";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/states.tsx";

interface Props {
  id: string | undefined;
  running: boolean;
  draft: string;
  onDraft(text: string): void;
  onSent(conversation: string): void;
}

export function Composer({ id, running, draft, onDraft, onSent }: Props): VNode {
  const { model } = useShared().about;
  const field = useRef<HTMLTextAreaElement>(null);
  const send = useAction(async () => {
    onSent((await api<{ id: string }>("conversations", { body: { question: draft, conversation: id } })).id);
  });
  const stop = useAction(() => api(`conversations/${id}/stop`, { method: "POST" }));
  const canSend = draft.trim() !== "" && !running && !send.busy;

  useLayoutEffect(() => {
    // On a phone, focus would raise the keyboard over the conversation.
    if (matchMedia("(pointer: fine)").matches) field.current?.focus();
  }, []);
  useLayoutEffect(() => {
    const { current } = field;
    current?.style.setProperty("height", "auto");
    current?.style.setProperty("height", `${current.scrollHeight}px`);
  }, [draft]);

  function submit(event: Event): void {
    event.preventDefault();
    if (canSend) void send.run();
  }
  return (
    <form class="composer" onSubmit={submit}>
      <Problem error={send.error ?? stop.error} />
      <div class="box">
        <textarea
          ref={field}
          rows={1}
          aria-label="Question"
          placeholder={id ? "Ask a follow-up" : "Ask, or paste an alert"}
          value={draft}
          onInput={(event) => onDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)}
        />
        {running ? (
          <button key="stop" type="button" class="button" disabled={stop.busy} onClick={stop.run}>
            <Icon of={Square} /> Stop
          </button>
        ) : (
          <button key="send" type="submit" class="button primary" aria-label="Send" disabled={!canSend}>
            <Icon of={ArrowUp} />
          </button>
        )}
      </div>
      <p class="hints muted">
        <span class="one-line">{model.configured && model.model}</span>
        <span>Enter sends · Shift+Enter adds a line</span>
      </p>
    </form>
  );
}
