import type { AgentAnswer, AgentEvent } from "../../agent/events.ts";
import type { CallEntry, Conversation } from "../../agent/transcript.ts";
import { wordDuration, wordUsage } from "../../agent/wording.ts";
import { counted, visible } from "../../core/text.ts";
import type { Approver } from "../../runtime/approvals/request.ts";
import { cell, print } from "../print.ts";
import { finishedLines, runningLines } from "./call-lines.ts";
import { blocksOf, render } from "./markdown.ts";
import { Screen } from "./screen.ts";
import { paintFor } from "./style.ts";

export interface ViewFlags {
  json?: boolean;
  verbose?: boolean;
}

const READABLE_WIDTH = 100;
const LIVE_CHARACTERS = 4_000;

/**
 * Shows the work on one question. At a terminal, text is rendered as it streams. In a pipe, stdout gets the answer
 * alone, as Markdown; the rest goes to stderr.
 */
export class View {
  readonly #screen = new Screen((spinner) => this.#live(spinner));
  readonly #paint = paintFor(process.stderr);
  readonly #flags: ViewFlags;
  readonly #streams: boolean;
  readonly #began = Date.now();
  readonly #running = new Map<string, { call: CallEntry; progress?: string }>();
  /** Text that is not yet on the screen for good. */
  #draft = "";
  #last: "text" | "call" | undefined;

  constructor(flags: ViewFlags) {
    this.#flags = flags;
    this.#streams = process.stdout.isTTY && !flags.json;
  }

  readonly onEvent = (event: AgentEvent): void => {
    switch (event.type) {
      case "conversation":
        this.#screen.start();
        break;
      case "text":
        this.#draft += event.text;
        if (this.#streams && event.text.includes("\n")) this.#settleBlocks();
        break;
      case "retry":
        this.#draft = "";
        this.#note("yellow", `${cell(event.reason)}. Trying again in ${wordDuration(event.delay_ms)}.`);
        break;
      case "call_started":
      case "call_graded":
        this.#flush();
        this.#running.set(event.call.id, { call: event.call });
        break;
      case "call_progress": {
        const running = this.#running.get(event.id);
        if (running) running.progress = event.message;
        break;
      }
      case "call_finished":
        this.#running.delete(event.call.id);
        this.#show("call", finishedLines(event.call, this.#flags.verbose === true, this.#paint).join("\n"));
        break;
      case "done":
        this.#conclude(event.answer);
    }
  };

  /** An approver that has the terminal to itself while it asks. */
  around(approver: Approver | undefined): Approver | undefined {
    if (!approver) return undefined;
    return (request, signal) => {
      // The question brings its own blank lines.
      this.#last = "call";
      return this.#screen.lend(() => approver(request, signal));
    };
  }

  #conclude(answer: AgentAnswer): void {
    const { status, reason = "", text, rounds, calls, usage, unsaved } = answer;
    if (this.#streams) this.#flush();
    this.#screen.stop();
    if (!this.#streams && !this.#flags.json) {
      const parts = [text, status === "incomplete" ? `Incomplete: ${reason}` : ""].filter(Boolean);
      if (parts.length > 0) print(visible(parts.join("\n\n")));
    }
    this.#screen.write("");
    if (status === "failed") this.#note("red", reason);
    if (status === "interrupted") this.#note("yellow", "Interrupted.");
    if (status === "incomplete" && this.#streams) this.#note("yellow", `Incomplete: ${reason}`);
    if (unsaved) this.#note("yellow", `This conversation could not be saved: ${unsaved}`);
    const elapsed = wordDuration(Date.now() - this.#began);
    this.#note("dim", [counted(rounds, "round"), counted(calls.length, "call"), wordUsage(usage), elapsed].join(" · "));
  }

  /** The last block can still change its meaning. Those before it cannot. */
  #settleBlocks(): void {
    const blocks = blocksOf(this.#draft);
    const open = blocks.findLastIndex(({ type }) => type !== "space");
    if (open < 1) return;
    const source = (part: typeof blocks): string => part.map(({ raw }) => raw).join("");
    // Lines are counted, not characters: the blocks hold the text with its control characters spelt out.
    const settled = source(blocks.slice(0, open)).split("\n").length - 1;
    const lines = this.#draft.split("\n");
    this.#draft = lines.slice(0, settled).join("\n");
    this.#flush();
    this.#draft = lines.slice(settled).join("\n");
  }

  #flush(): void {
    const stream = this.#streams ? process.stdout : process.stderr;
    if (this.#draft.trim()) this.#show("text", this.#render(this.#draft, stream), stream);
    this.#draft = "";
  }

  #render(markdown: string, stream: NodeJS.WriteStream): string {
    return render(blocksOf(markdown), Math.min(this.#screen.width - 1, READABLE_WIDTH), paintFor(stream));
  }

  #show(kind: "text" | "call", text: string, stream?: NodeJS.WriteStream): void {
    this.#screen.write(this.#gap(kind) + text, stream);
    this.#last = kind;
  }

  #gap(kind: "text" | "call"): string {
    return this.#last && (kind === "text" || this.#last === "text") ? "\n" : "";
  }

  #note(colour: "dim" | "yellow" | "red", text: string): void {
    this.#screen.write(this.#paint(colour, visible(text)));
  }

  #live(spinner: string): string[] {
    const paint = this.#paint;
    const calls = [...this.#running.values()].flatMap(({ call, progress }) =>
      runningLines(call, progress, spinner, paint),
    );
    if (calls.length > 0) return [this.#gap("call") + calls.join("\n")];
    const draft = this.#streams ? this.#render(this.#draft.slice(-LIVE_CHARACTERS), process.stderr) : "";
    const status = `Thinking · ${Math.floor((Date.now() - this.#began) / 1000)} s · Ctrl-C stops`;
    return [`${this.#gap("text")}${draft ? `${draft}\n\n` : ""}${paint("cyan", spinner)} ${paint("dim", status)}`];
  }
}

/** Shows a saved conversation's last question and the work on it, for a person who comes back to it. */
export function replay({ entries }: Conversation): void {
  const paint = paintFor(process.stderr);
  const width = Math.min((process.stderr.columns || READABLE_WIDTH) - 1, READABLE_WIDTH);
  const shown = entries.slice(entries.findLastIndex(({ type }) => type === "user")).map((entry) => {
    if (entry.type === "user") return `${paint("dim", "›")} ${visible(entry.text)}\n`;
    if (entry.type === "assistant") return `\n${render(blocksOf(entry.text), width, paint)}\n`;
    if (entry.type === "call") return finishedLines(entry, false, paint).join("\n");
    return entry.reason ? `\n${paint("yellow", visible(entry.reason))}` : "";
  });
  process.stderr.write(
    `${shown
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trimEnd()}\n\n`,
  );
}
