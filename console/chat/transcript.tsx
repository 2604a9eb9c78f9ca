import { CirclePause } from "lucide";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { EndEntry } from "../../src/agent/transcript.ts";
import { wordUsage } from "../../src/agent/wording.ts";
import { counted } from "../../src/core/text.ts";
import type { ConversationUpdate, ShownEntry } from "../../src/web/api/types.ts";
import { moment, shown } from "../lib/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Loading, Problem } from "../parts/states.tsx";
import { CallCard } from "./call-card.tsx";

export function Transcript({ entries, running, retry, unsaved }: ConversationUpdate): VNode {
  const question = entries.findLastIndex(({ type }) => type === "user");
  const isCalling = entries.slice(question).some((entry) => entry.type === "call" && !entry.result);
  return (
    <div class="transcript" role="log" aria-busy={running}>
      {entries.map((entry, index) => (
        <Entry key={entry.type === "call" ? entry.id : index} entry={entry} live={running && index > question} />
      ))}
      <Problem error={unsaved && `This conversation lasts only until opsbelt serve stops: ${unsaved}`} />
      {running && !isCalling && <Loading>{retry ? `Trying the model again: ${shown(retry)}` : "Working"}</Loading>}
    </div>
  );
}

/** While an answer streams, the entries above it are not drawn again. */
function Entry({ entry, live }: { entry: ShownEntry; live: boolean }): VNode | null {
  return useMemo(() => draw(entry, live), [entry, live]);
}

function draw(entry: ShownEntry, live: boolean): VNode | null {
  switch (entry.type) {
    case "user":
      return (
        <div class="question">
          <p>{shown(entry.text)}</p>
          {entry.context && <pre class="output">{shown(entry.context)}</pre>}
        </div>
      );
    case "assistant":
      return entry.text.trim() ? <Markdown text={entry.text} /> : null;
    case "call":
      return <CallCard call={entry} live={live} />;
    case "end":
      return <End {...entry} />;
  }
}

function End({ status, reason, rounds, usage, time }: EndEntry): VNode {
  return (
    <>
      {status === "failed" && <Problem error={reason ?? "The model could not be used."} />}
      {(status === "incomplete" || status === "interrupted") && (
        <div class="notice warn">
          <Icon of={CirclePause} /> <span>{shown(reason ?? `The work was ${status}.`)}</span>
        </div>
      )}
      {rounds > 0 && (
        <div class="meta">
          <span>{moment(time, "minute")}</span>
          <span>{counted(rounds, "round")}</span>
          <span>{wordUsage(usage)}</span>
        </div>
      )}
    </>
  );
}
