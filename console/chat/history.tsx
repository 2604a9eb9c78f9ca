import { History, Trash2 } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ConversationSummary } from "../../src/agent/transcript.ts";
import { api } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { moment, shown } from "../lib/format.ts";
import { useKept } from "../lib/hooks.ts";
import { useAction } from "../lib/requests.ts";
import { Badge } from "../parts/badge.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { IconButton } from "../parts/icon.tsx";
import { Page, SearchField } from "../parts/page.tsx";
import { Empty, Loading, Problem } from "../parts/states.tsx";

const PAGE = 100;

export function HistoryView(): VNode {
  const { conversations, overview } = useShared();
  const [search, setSearch] = useKept("history.search");
  const [count, setCount] = useState(PAGE);
  const [doomed, setDoomed] = useState<ConversationSummary>();
  const found = conversations.value?.filter(({ title }) => title.toLowerCase().includes(search.trim().toLowerCase()));
  return (
    <Page title="History" hint="Conversations from the console and from the command line.">
      <SearchField label="Search titles" value={search} onInput={setSearch} />
      <Problem error={conversations.error} retry={conversations.reload} />
      <div class="card rows">
        {!found && conversations.loading && <Loading />}
        {found?.slice(0, count).map((summary) => (
          <div key={summary.id} class="row">
            <a class="grow" href={`#/chat/${summary.id}`}>
              <strong class="one-line">{shown(summary.title)}</strong>
              <span class="meta">
                <span>{moment(summary.updated, "minute")}</span> <span>{shown(summary.model)}</span>
              </span>
            </a>
            {overview.running.includes(summary.id) ? (
              <Badge tone="info">working</Badge>
            ) : (
              <IconButton of={Trash2} label="Delete" onClick={() => setDoomed(summary)} />
            )}
          </div>
        ))}
        {found?.length === 0 && (
          <Empty icon={History} title={search ? "No conversations match" : "No conversations yet"}>
            {search ? "Try other words." : "Each question is saved here with its calls and its answer."}
          </Empty>
        )}
      </div>
      {found && found.length > count && (
        <button type="button" class="button more" onClick={() => setCount(count + PAGE)}>
          Show older
        </button>
      )}
      {doomed && <DeleteDialog summary={doomed} onClose={() => setDoomed(undefined)} />}
    </Page>
  );
}

function DeleteDialog({ summary, onClose }: { summary: ConversationSummary; onClose(): void }): VNode {
  const { conversations } = useShared();
  const remove = useAction(async () => {
    await api(`conversations/${summary.id}`, { method: "DELETE" });
    conversations.reload();
    onClose();
  });
  return (
    <Dialog title="Delete this conversation?" onClose={onClose}>
      <p>
        <strong>{shown(summary.title)}</strong>
      </p>
      <p class="muted">This cannot be undone. Its calls stay in the audit.</p>
      <Problem error={remove.error} />
      <footer>
        <button type="button" class="button" onClick={onClose}>
          Keep
        </button>
        <button type="button" class="button danger" disabled={remove.busy} onClick={remove.run}>
          Delete
        </button>
      </footer>
    </Dialog>
  );
}
