import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../src/core/text.ts";
import type { Page } from "../../src/output/store/page.ts";
import { api } from "../lib/api.ts";
import { useSettled } from "../lib/hooks.ts";
import { useLoad } from "../lib/requests.ts";
import { Marked } from "./code.tsx";
import { Dialog } from "./dialog.tsx";
import { SearchField } from "./page.tsx";
import { Loading, Problem } from "./states.tsx";

const END_LINES = 200;
const MAX_MARKS = 50;
/** How a model is told to go on. Here the buttons say it. */
const CONTINUATION = /\nMore follows: .*/;

interface Place {
  start: number;
  column?: number | undefined;
}

/** A stored output, a page at a time. The server searches all of it. */
export function OutputDialog({ id, onClose }: { id: string; onClose(): void }): VNode {
  const [typed, setTyped] = useState("");
  const [isPattern, setIsPattern] = useState(false);
  /** Where each page after the first began. */
  const [places, setPlaces] = useState<Place[]>([]);
  const search = useSettled(typed);
  const literal = search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const query = { grep: isPattern ? search : literal, context: search && 2, ...places.at(-1) };
  const load = (signal: AbortSignal): Promise<Page> => api(`outputs/${id}`, { query, signal });
  const { value: page, error, loading } = useLoad(load, [JSON.stringify(query)]);
  const found = search && !isPattern ? [...new Set(page?.text.match(new RegExp(literal, "gi")))] : [];
  const turnTo = (label: string, next: Place[] | undefined): VNode => (
    <button type="button" class="button small" disabled={loading || !next} onClick={() => next && setPlaces(next)}>
      {label}
    </button>
  );
  function onSearch(text: string): void {
    setTyped(text);
    setPlaces([]);
  }

  return (
    <Dialog title="Full output" wide onClose={onClose}>
      <div class="toolbar">
        <SearchField label="Search the output" value={typed} onInput={onSearch} />
        <label class="choice">
          <input type="checkbox" checked={isPattern} onChange={() => setIsPattern(!isPattern)} /> Regular expression
        </label>
      </div>
      <Problem error={error} />
      {page && !error && (
        <pre class="output" key={page.text.slice(0, 200)}>
          <Marked text={page.text.replace(CONTINUATION, "")} parts={found.slice(0, MAX_MARKS)} />
        </pre>
      )}
      {!page && !error && <Loading />}
      <footer>
        <span class="muted">{page && counted(page.totalLines, "line")}</span>
        {turnTo("Previous", places.length > 0 ? places.slice(0, -1) : undefined)}
        {turnTo("Next", page?.next ? [...places, { start: page.next, column: page.nextColumn }] : undefined)}
        {turnTo("End", page?.next && !search ? [...places, { start: -END_LINES }] : undefined)}
      </footer>
    </Dialog>
  );
}
