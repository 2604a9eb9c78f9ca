import { Download, MessageSquareOff, Plus } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ConversationUpdate } from "../../src/web/api/types.ts";
import { WaitingBanner } from "../approvals/dialog.tsx";
import { api } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { shown } from "../lib/format.ts";
import { useKept } from "../lib/hooks.ts";
import { useAction, useWatch } from "../lib/requests.ts";
import { Icon, IconButton } from "../parts/icon.tsx";
import { Empty, Loading, Problem } from "../parts/states.tsx";
import { Composer } from "./composer.tsx";
import { useFollow } from "./follow.ts";
import { Transcript } from "./transcript.tsx";
import { Welcome } from "./welcome.tsx";

export function ChatView({ id }: { id?: string | undefined }): VNode {
  const { about } = useShared();
  const [draft, setDraft] = useKept(`draft.${id ?? "new"}`);
  const [conversation, setConversation] = useState<ConversationUpdate>();
  const failure = useWatch<ConversationUpdate>(id && `conversations/${id}`, (news) =>
    setConversation((before) => ({
      ...news,
      entries: [...(before?.entries.slice(0, news.from) ?? []), ...news.entries],
    })),
  );
  const { scroller, resume } = useFollow(id !== undefined);
  function onSent(started: string): void {
    resume();
    setDraft("");
    location.hash = `/chat/${started}`;
  }

  const isGone = failure !== undefined && (failure.status === 404 || failure.status === 400);
  const asks = conversation?.entries.flatMap((entry) => (entry.type === "call" ? entry.asks : []));
  return (
    <>
      {id && !isGone && <Header id={id} />}
      {(!id || conversation || isGone) && <WaitingBanner except={asks} />}
      <div class="scroller" ref={scroller}>
        <div class="thread">
          {!id && <Welcome onPick={setDraft} />}
          {isGone && (
            <Empty icon={MessageSquareOff} title="No such conversation">
              {shown(failure.message)}
              <br />
              <a href="#/chat">Start a new one</a>
            </Empty>
          )}
          {id && !isGone && (conversation ? <Transcript {...conversation} /> : <Loading />)}
        </div>
      </div>
      {about.model.configured && !isGone && (
        <Composer id={id} running={conversation?.running ?? false} draft={draft} onDraft={setDraft} onSent={onSent} />
      )}
    </>
  );
}

function Header({ id }: { id: string }): VNode {
  const title = useShared().conversations.value?.find((summary) => summary.id === id)?.title ?? "Conversation";
  const download = useAction(async () => {
    const { markdown } = await api<{ markdown: string }>(`conversations/${id}/report`);
    const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
    Object.assign(document.createElement("a"), { href, download: `${id}.md` }).click();
    URL.revokeObjectURL(href);
  });
  return (
    <>
      <header class="thread-header">
        <h1 class="one-line">{shown(title)}</h1>
        <IconButton of={Download} label="Download as an incident report" onClick={download.run} />
        <a class="button small" href="#/chat">
          <Icon of={Plus} /> New
        </a>
      </header>
      <Problem error={download.error} />
    </>
  );
}
