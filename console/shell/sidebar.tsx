import { Activity, History, type IconNode, LogOut, MessageSquare, ScrollText, ShieldCheck } from "lucide";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { signOut } from "../lib/api.ts";
import { useShared } from "../lib/context.ts";
import { shown } from "../lib/format.ts";
import { useAction } from "../lib/requests.ts";
import { Badge } from "../parts/badge.tsx";
import { Icon, IconButton, Spinner } from "../parts/icon.tsx";
import type { ViewName } from "./app.tsx";
import { ThemeButton } from "./theme.tsx";

const RECENT = 15;
const LINKS: [ViewName, string, IconNode][] = [
  ["chat", "Chat", MessageSquare],
  ["approvals", "Approvals", ShieldCheck],
  ["history", "History", History],
  ["audit", "Audit", ScrollText],
  ["status", "Status", Activity],
];

/** On a phone, the style sheet makes a top bar and a row of tabs of it. */
export function Sidebar({ view, conversation }: { view: ViewName; conversation: string | undefined }): VNode {
  const { about, overview, conversations } = useShared();
  const leave = useAction(signOut);
  const recent = conversations.value?.slice(0, RECENT) ?? [];
  // From another view, Chat leads back to the conversation that was open.
  const lastOpen = useRef(conversation);
  if (view === "chat") lastOpen.current = conversation;
  const back = view !== "chat" && conversations.value?.find(({ id }) => id === lastOpen.current);
  const waiting = overview.pending.length;
  return (
    <aside class="sidebar">
      <div class="brand">
        <img src="icon.svg" alt="" width="24" height="24" /> opsbelt
      </div>
      <nav class="views" aria-label="Views">
        {LINKS.map(([name, label, icon]) => (
          <a
            key={name}
            href={name === "chat" && back ? `#/chat/${back.id}` : `#/${name}`}
            aria-current={name === view ? "page" : undefined}
          >
            <Icon of={icon} /> {label}
            {name === "approvals" && (
              <span class="count" role="status">
                {waiting > 0 && waiting}
              </span>
            )}
          </a>
        ))}
      </nav>
      <nav class="recent" aria-label="Recent conversations">
        {recent.length > 0 && <h2>Recent</h2>}
        {recent.map(({ id, title }) => (
          <a key={id} href={`#/chat/${id}`} aria-current={id === conversation ? "true" : undefined}>
            <span class="one-line">{shown(title)}</span>
            {overview.running.includes(id) && <Spinner />}
          </a>
        ))}
      </nav>
      <div class="account">
        <Badge>{about.mode} mode</Badge>
        <ThemeButton />
        <IconButton of={LogOut} label="Sign out" onClick={leave.run} />
      </div>
    </aside>
  );
}
