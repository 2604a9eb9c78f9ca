import { clip, counted } from "../../core/text.ts";
import { listNames } from "../../exec/ssh/select.ts";
import type { Fitted } from "../../output/capture.ts";
import { commandData } from "../../runtime/conclude.ts";
import type { EndingSummary } from "../../runtime/endings.ts";
import { roomFor } from "../../runtime/present.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { type Answer, anonymous } from "./answer.ts";

const NAMES_SHOWN = 20;
const LEAST_SHARE = 600;
const FRAME_ROOM = 300;
const ONE_LINE = /^[^\n]{0,200}\n?$/;

/** Hosts that gave the same answer. */
interface Fold {
  hosts: string[];
  answer: Answer;
  fitted: Fitted;
}

/** One result for a fleet: equal answers once, and those that need attention first. */
export function reportFleet(hosts: string[], answers: Answer[], context: RunContext): Outcome {
  const skipped = hosts.slice(answers.length);
  const summaries = answers.map(({ summary }) => summary);
  const notes = skipped.length > 0 ? [`The change stopped there. Not run on: ${listNames(skipped, NAMES_SHOWN)}.`] : [];
  const headline = `${counted(hosts.length, "host")}: ${tally(summaries, skipped.length)}.`;
  const room = roomFor(notes, context.settings.output.max_characters) - FRAME_ROOM;
  const folds = foldAnswers(answers, room, context);

  const shown = firstThatFit(
    folds.map((fold) => section(fold, NAMES_SHOWN, context)),
    room,
  );
  const rest = folds.slice(shown.length).flatMap((fold) => fold.hosts);
  if (rest.length > 0) shown.push(`The answers of ${counted(rest.length, "more host")} are in the stored output.`);
  const isCut =
    rest.length > 0 || [skipped, ...folds.map((fold) => fold.hosts)].some(({ length }) => length > NAMES_SHOWN);
  const full = (): string =>
    [
      headline,
      ...folds.map((fold) => section(fold, hosts.length, context)),
      ...(skipped.length > 0 ? [`Not run on: ${skipped.join(", ")}`] : []),
    ].join("\n");

  return {
    ...overall(summaries),
    text: [headline, ...shown].join("\n"),
    // With one fold the names are those that were asked for, and need no storing.
    ...(isCut && folds.length + skipped.length > 1 ? { full } : {}),
    outputId: folds.find(({ fitted }) => fitted.outputId)?.fitted.outputId,
    notes,
    redacted: true,
    data: { hosts: hostData(hosts, answers, folds, context) },
  };
}

/** Each fold gets an equal share of the room, and what a short one leaves goes to the longer ones. */
function foldAnswers(answers: Answer[], room: number, context: RunContext): Fold[] {
  const alike = new Map<string, Pick<Fold, "hosts" | "answer">>();
  for (const answer of answers) {
    const fold = alike.get(answer.likeness) ?? { hosts: [], answer };
    fold.hosts.push(answer.host);
    alike.set(answer.likeness, fold);
  }
  let left = room;
  const shortestFirst = [...alike.values()].sort((a, b) => a.answer.size - b.answer.size);
  const folds = shortestFirst.map((bare, index): Fold => {
    const frame = listNames(bare.hosts, NAMES_SHOWN).length + bare.answer.summary.notes.join().length + 80;
    const share = Math.floor(left / (shortestFirst.length - index)) - frame;
    const fold = { ...bare, fitted: bare.answer.capture.finish(Math.max(share, LEAST_SHARE)) };
    left -= section(fold, NAMES_SHOWN, context).length + 1;
    return fold;
  });
  const place = new Map(answers.map((answer, index) => [answer, index]));
  const rank = ({ answer }: Fold): number => ["error", "failed", "ok"].indexOf(answer.summary.status);
  return folds.sort(
    (a, b) =>
      rank(a) - rank(b) || a.hosts.length - b.hosts.length || (place.get(a.answer) ?? 0) - (place.get(b.answer) ?? 0),
  );
}

function section({ hosts, answer, fitted }: Fold, mostNames: number, { output }: RunContext): string {
  const { exitCode, notes } = answer.summary;
  const who = hosts.length === 1 ? answer.host : `${counted(hosts.length, "host")}: ${listNames(hosts, mostNames)}`;
  const title = `== ${who} (${exitCode === undefined ? stateOf(answer.summary) : `exit ${exitCode}`})`;
  const after = [
    ...(hosts.length === 1 ? notes : anonymous(notes, answer.host)).map((note) => output.redactor.text(note)),
    ...(fitted.outputId ? [`[output_id=${fitted.outputId}]`] : []),
  ];
  const body = fitted.text.replace(/\n$/, "");
  // A line that stays with its host's name can be found by a search of the stored output.
  if (hosts.length === 1 && after.length === 0 && ONE_LINE.test(fitted.text)) return `${title} ${body}`.trimEnd();
  // Indented, a host's output cannot pass for another host's title.
  return [title, body.replace(/^== /gm, " == "), ...after].filter(Boolean).join("\n");
}

function firstThatFit(sections: string[], room: number): string[] {
  let left = room;
  const overflow = sections.findIndex(({ length }) => {
    left -= length + 1;
    return left < 0;
  });
  return overflow === 0 ? [clip(sections[0] ?? "", room)] : sections.slice(0, overflow < 0 ? undefined : overflow);
}

function stateOf({ status, fault, outcome }: EndingSummary): string {
  if (status !== "error") return status;
  if (outcome === "unknown") return "outcome unknown";
  return fault === "timeout" ? "timed out" : (fault ?? "error");
}

function tally(summaries: EndingSummary[], skipped: number): string {
  const counts = new Map<string, number>();
  for (const state of summaries.map(stateOf)) counts.set(state, (counts.get(state) ?? 0) + 1);
  if (skipped > 0) counts.set("not run", skipped);
  return [...counts].map(([state, count]) => `${count} ${state}`).join(", ");
}

/** The worst host decides. There is an exit code only when every host that was tried has one. */
function overall(summaries: EndingSummary[]): Pick<Outcome, "status" | "fault" | "exitCode" | "audited"> {
  const outcomes = ["unknown", "stopped", "finished", "not_started"] as const;
  const audited = outcomes.find((outcome) => summaries.some((summary) => summary.outcome === outcome));
  const errors = summaries.filter(({ status }) => status === "error");
  const error = errors.find(({ outcome }) => outcome === audited) ?? errors[0];
  if (error) return { status: "error", fault: error.fault, audited };
  const failure = summaries.find(({ status }) => status === "failed");
  if (failure) return { status: "failed", exitCode: failure.exitCode, audited };
  return { status: "ok", exitCode: audited === "finished" ? 0 : undefined, audited };
}

function hostData(hosts: string[], answers: Answer[], folds: Fold[], { output }: RunContext): object[] {
  const fittedFor = new Map(folds.map(({ answer, fitted }) => [answer.likeness, fitted]));
  return hosts.map((host, index) => {
    const answer = answers[index];
    const fitted = answer && fittedFor.get(answer.likeness);
    if (!answer || !fitted) return { host, status: "skipped", stdout: "", stderr: "" };
    const { status, fault, exitCode, notes } = answer.summary;
    const trouble = fault ? { fault, message: output.redactor.text(notes.join(" ")) } : {};
    return { host, status, ...commandData(fitted, exitCode), ...trouble };
  });
}
