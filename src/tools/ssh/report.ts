import { counted } from "../../core/text.ts";
import { listNames } from "../../exec/ssh/select.ts";
import { commandData } from "../../runtime/conclude.ts";
import type { EndingSummary } from "../../runtime/endings.ts";
import { roomFor } from "../../runtime/present.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { type Answer, stateOf } from "./answer.ts";
import { type Fold, foldAnswers, NAMES_SHOWN, showFolds, storedSection } from "./folds.ts";

// For the headline, and for the notes that the runtime adds.
const FRAME_ROOM = 300;

/** One result for a fleet. `answers` are those of the first hosts; a change that stopped has none for the rest. */
export function reportFleet(hosts: string[], answers: Answer[], { settings }: RunContext): Outcome {
  const skipped = hosts.slice(answers.length);
  const states = hostsByState(hosts, answers);
  const tally = states.map(([state, names]) => `${names.length} ${state}`);
  const headline = `${counted(hosts.length, "host")}: ${tally.join(", ")}.`;
  const notes = skipped.length > 0 ? [`The change stopped there. Not run on: ${listNames(skipped, NAMES_SHOWN)}.`] : [];
  const room = roomFor(notes, settings.output.max_characters) - FRAME_ROOM;
  const folds = foldAnswers(answers, room);
  const { lines, isWhole } = showFolds(folds, room);

  const byState = states.map(([state, names]) => `${state}: ${names.join(", ")}`);
  const full = (): string => [headline, ...byState, ...folds.map(storedSection)].join("\n");
  // When all hosts agree, their names are those that were asked for, and the one answer has its own id.
  const isUnanimous = folds.length === 1 && skipped.length === 0;
  const needsStoring = !isUnanimous && (!isWhole || skipped.length > NAMES_SHOWN);
  return {
    ...overall(answers.map(({ summary }) => summary)),
    ...(needsStoring ? { full } : { outputId: folds[0]?.fitted.outputId }),
    ...(states.length > 1 ? { auditNote: byState.join("; ") } : {}),
    text: [headline, ...lines].join("\n"),
    notes,
    redacted: true,
    data: { hosts: hostData(hosts, answers, folds) },
  };
}

function hostsByState(hosts: string[], answers: Answer[]): [state: string, hosts: string[]][] {
  const states = hosts.map((_, index) => (answers[index] ? stateOf(answers[index].summary) : "not run"));
  return [...new Set(states)].map((state) => [state, hosts.filter((_, index) => states[index] === state)]);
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

function hostData(hosts: string[], answers: Answer[], folds: Fold[]): object[] {
  const fittedFor = new Map(folds.map(({ answer, fitted }) => [answer.likeness, fitted]));
  return hosts.map((host, index) => {
    const answer = answers[index];
    const fitted = answer && fittedFor.get(answer.likeness);
    if (!answer || !fitted) return { host, status: "skipped", stdout: "", stderr: "" };
    const { status, fault, exitCode, notes } = answer.summary;
    return { host, status, ...commandData(fitted, exitCode), ...(fault ? { fault, message: notes.join(" ") } : {}) };
  });
}
