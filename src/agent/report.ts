import { walkTokens } from "marked";
import { clip, visible } from "../core/text.ts";
import { describeTarget } from "../runtime/action.ts";
import { parseMarkdown } from "./markdown.ts";
import type { CallEntry, Conversation, TranscriptEntry } from "./transcript.ts";
import { wordDuration, wordOutcome, wordUsage } from "./wording.ts";

/** A conversation as Markdown: the conclusions, then what was changed, then everything in order. */
export function incidentReport({ id, title, model, created, entries }: Conversation): string {
  const changes = entries.filter((entry) => entry.type === "call").filter(({ risk }) => risk && risk !== "safe");
  const sections = [
    `# Incident report: ${plain(title)}`,
    `Conversation ${id}, begun ${created.slice(0, 10)} with ${plain(model)}. Times are UTC. Secrets are masked.`,
    "## Findings",
    ...entries.flatMap((entry, index) => finding(entry, entries[index - 1], entries[index + 1])),
    "## Changes",
    changes.length > 0 ? changeTable(changes) : "No change was attempted.",
    "## Timeline",
    ...entries.flatMap(timelineEntry),
  ];
  return `${visible(sections.join("\n\n"))}\n`;
}

function finding(entry: TranscriptEntry, before?: TranscriptEntry, after?: TranscriptEntry): string[] {
  const found = entry.type === "user" ? [`### ${plain(clip(entry.text, 300))}`] : [];
  if (entry.type === "end") {
    if (entry.reason) found.push(`**Status: ${entry.status}.** ${plain(entry.reason)}`);
    if (before?.type === "assistant") found.push(prose(before.text));
  } else if (!after || after.type === "user") {
    found.push("**No answer was recorded.** The work was still going on, or opsbelt ended.");
  }
  return found;
}

function changeTable(changes: CallEntry[]): string {
  const rows = changes.map((call) => {
    const { time, risk = "", target, action, approval } = call;
    const answer = approval ? `${approval.verdict} by ${approval.by}` : "";
    const cells = [
      clock(time),
      risk,
      target ? describeTarget(target) : "",
      clip(action, 200),
      wordOutcome(call),
      answer,
    ];
    return `| ${cells.map(plain).join(" | ")} |`;
  });
  return ["| Time | Risk | Target | Action | Outcome | Approval |", "|---|---|---|---|---|---|", ...rows].join("\n");
}

function timelineEntry(entry: TranscriptEntry): string[] {
  const heading = (text: string): string => `### ${clock(entry.time)} ${plain(text)}`;
  switch (entry.type) {
    case "user":
      return [heading("Question"), fenced(entry.text), ...(entry.context ? ["With:", fenced(entry.context)] : [])];
    case "assistant":
      return [heading("Agent"), prose(entry.text)];
    case "call": {
      const { tool, risk, target, action, result, duration_ms: ms } = entry;
      const facts = [risk, target && describeTarget(target), ms !== undefined && wordDuration(ms), result?.call_id];
      const details = [
        plain(facts.filter(Boolean).join("; ")),
        fenced(action),
        ...(result ? [fenced(result.text)] : []),
      ];
      return [heading(`${tool}: ${wordOutcome(entry)}`), ...details];
    }
    case "end":
      return [heading(`End: ${entry.status}`), `Used ${wordUsage(entry.usage)}.`];
  }
}

function clock(time: string): string {
  return time.slice(11, 19);
}

/** One line in which nothing is markup. */
function plain(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<|~]|&(?=#?\w+;)|\b_|_\b/g, "\\$&");
}

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text.replaceAll("\r\n", "\n").trimEnd()}\n${fence}`;
}

/** A model's Markdown, quoted so that it cannot pose as the report. If it holds HTML or an image, it is shown as text. */
function prose(markdown: string): string {
  let active = false;
  walkTokens(parseMarkdown(markdown), ({ type }) => {
    active ||= type === "html" || type === "image";
  });
  return active ? fenced(markdown) : markdown.trim().replace(/^/gm, "> ");
}
