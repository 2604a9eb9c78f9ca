import { WifiOff } from "lucide";
import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { messageOf } from "../../src/core/errors.ts";
import type { ApprovalRequest } from "../../src/runtime/approvals/request.ts";
import type { About, ConversationList, Overview } from "../../src/web/api/types.ts";
import { ApprovalDialog, WaitingBanner } from "../approvals/dialog.tsx";
import { ApprovalsView } from "../approvals/view.tsx";
import { AuditView } from "../audit/view.tsx";
import { HistoryView } from "../chat/history.tsx";
import { ChatView } from "../chat/view.tsx";
import { api } from "../lib/api.ts";
import { SharedContext } from "../lib/context.ts";
import { useRoute } from "../lib/hooks.ts";
import { useLoad, useWatch } from "../lib/requests.ts";
import { Icon } from "../parts/icon.tsx";
import { Page } from "../parts/page.tsx";
import { Loading, Problem } from "../parts/states.tsx";
import { StatusView } from "../status/view.tsx";
import { Sidebar } from "./sidebar.tsx";

const VIEWS = { chat: ChatView, history: HistoryView, approvals: ApprovalsView, audit: AuditView, status: StatusView };
export type ViewName = keyof typeof VIEWS;

export function App({ about }: { about: About }): VNode {
  const [overview, setOverview] = useState<Overview>();
  const [reviewed, review] = useState<ApprovalRequest>();
  const failure = useWatch<Overview>("overview", setOverview);
  const [asked = "", id] = useRoute();
  const name = Object.hasOwn(VIEWS, asked) ? (asked as ViewName) : about.model.configured ? "chat" : "approvals";
  const conversations = useLoad(
    (signal) => api<ConversationList>("conversations", { signal }),
    [overview?.running.join(), name, id],
  );
  const pending = overview?.pending ?? [];

  useEffect(() => {
    document.title = pending.length > 0 ? `(${pending.length}) Approval needed · opsbelt` : "opsbelt";
  }, [pending.length]);
  useShortcuts({
    "/": () => document.querySelector<HTMLElement>("main [type=search], main textarea")?.focus(),
    a: () => review(pending[0]),
  });

  if (!overview) return <main class="gate">{failure ? <Problem error={failure.message} /> : <Loading />}</main>;
  return (
    <SharedContext.Provider value={{ about, overview, conversations, review }}>
      <div class="app">
        <button type="button" class="skip button" onClick={() => document.querySelector("main")?.focus()}>
          Skip to content
        </button>
        <Sidebar view={name} conversation={id} />
        <main tabIndex={-1}>
          {failure && (
            <div class="banner bad" role="alert">
              <Icon of={WifiOff} /> <span>{failure.message} Trying again…</span>
            </div>
          )}
          {name !== "chat" && name !== "approvals" && <WaitingBanner />}
          <View key={`${name}/${id}`} name={name} id={id} />
        </main>
      </div>
      {reviewed && <ApprovalDialog key={reviewed.id} request={reviewed} onClose={() => review(undefined)} />}
    </SharedContext.Provider>
  );
}

/** A view that cannot be drawn must not take the approvals down with it. */
function View({ name, id }: { name: ViewName; id: string | undefined }): VNode {
  const [error, retry] = useErrorBoundary();
  const Chosen = VIEWS[name];
  if (!error) return <Chosen id={id} />;
  return (
    <Page title="This view could not be shown">
      <Problem error={messageOf(error)} retry={retry} />
    </Page>
  );
}

/** Single keys, outside fields and dialogs. */
function useShortcuts(actions: Record<string, () => void>): void {
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const isTaken = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
      const action = actions[event.key];
      if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
