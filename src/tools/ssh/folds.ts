import { clip, counted } from "../../core/text.ts";
import { listNames } from "../../exec/ssh/select.ts";
import type { Fitted } from "../../output/capture.ts";
import { type Answer, anonymous, stateOf } from "./answer.ts";

export const NAMES_SHOWN = 20;
const LEAST_SHARE = 600;
const TITLE_ROOM = 80;
const MOST_STORED_INLINE = 100_000;
const ONE_LINE = /^[^\n]{0,200}\n?$/;

/** Hosts that gave the same answer. */
export interface Fold {
  hosts: string[];
  answer: Answer;
  fitted: Fitted;
}

/**
 * Trouble comes first, then the rarest answers. Each fold gets an equal share of the room, and what a short one
 * leaves goes to the longer ones.
 */
export function foldAnswers(answers: Answer[], room: number): Fold[] {
  const alike = new Map<string, Pick<Fold, "hosts" | "answer">>();
  for (const answer of answers) alike.getOrInsert(answer.likeness, { hosts: [], answer }).hosts.push(answer.host);
  let left = room;
  const shortestFirst = [...alike.values()].sort((a, b) => a.answer.size - b.answer.size);
  const folds = shortestFirst.map(({ hosts, answer }, index): Fold => {
    const frame = listNames(hosts, NAMES_SHOWN).length + answer.summary.notes.join().length + TITLE_ROOM;
    const share = Math.floor(left / (shortestFirst.length - index)) - frame;
    const fold = { hosts, answer, fitted: answer.capture.finish(Math.max(share, LEAST_SHARE)) };
    left -= section(fold).length + 1;
    return fold;
  });
  const rank = ({ answer }: Fold): number => ["error", "failed", "ok"].indexOf(answer.summary.status);
  const place = ({ answer }: Fold): number => answers.indexOf(answer);
  return folds.sort((a, b) => rank(a) - rank(b) || a.hosts.length - b.hosts.length || place(a) - place(b));
}

/** The folds that fit, in order. A crowd of outliers does not push out the commonest answer. */
export function showFolds(folds: Fold[], room: number): { lines: string[]; isWhole: boolean } {
  const commonest = folds.slice(1).findLast(({ hosts }) => hosts.length > 1);
  const sections = new Map<Fold, string>();
  let left = room;
  for (const fold of new Set([...folds.slice(0, 1), ...(commonest ? [commonest] : []), ...folds])) {
    const text = sections.size === 0 ? clip(section(fold), room) : section(fold);
    left -= text.length + 1;
    if (left < 0 && sections.size > 0) break;
    sections.set(fold, text);
  }
  const lines = folds.flatMap((fold) => sections.get(fold) ?? []);
  const hidden = folds.flatMap((fold) => (sections.has(fold) ? [] : fold.hosts)).length;
  if (hidden > 0) lines.push(`The answers of ${counted(hidden, "more host")} are in the stored output.`);
  const isWhole = hidden === 0 && folds.every(({ hosts, fitted }) => hosts.length <= NAMES_SHOWN && !fitted.outputId);
  return { lines, isWhole };
}

/** With every name and the whole output, so that one search covers the fleet. A very long output keeps its own id. */
export function storedSection(fold: Fold): string {
  const { stdout, stderr, outputId } = fold.fitted;
  const inline = outputId !== undefined && stdout.length + stderr.length <= MOST_STORED_INLINE;
  const text = [stdout.replace(/\n$/, ""), stderr && `[stderr]\n${stderr}`].filter(Boolean).join("\n");
  return section(inline ? { ...fold, fitted: { ...fold.fitted, text, outputId: undefined } } : fold, fold.hosts.length);
}

function section({ hosts, answer, fitted }: Fold, mostNames = NAMES_SHOWN): string {
  const { exitCode, notes } = answer.summary;
  const who = hosts.length === 1 ? answer.host : `${counted(hosts.length, "host")}: ${listNames(hosts, mostNames)}`;
  const title = `== ${who} (${exitCode === undefined ? stateOf(answer.summary) : `exit ${exitCode}`})`;
  const after = [
    ...(hosts.length === 1 ? notes : anonymous(notes, answer.host)),
    ...(fitted.outputId ? [`[output_id=${fitted.outputId}]`] : []),
  ];
  const body = fitted.text.replace(/\n$/, "");
  // A line that stays with its host's name can be found by a search of the stored output.
  if (hosts.length === 1 && after.length === 0 && ONE_LINE.test(fitted.text)) return `${title} ${body}`.trimEnd();
  // Indented, a host's output cannot pass for another host's title.
  return [title, body.replace(/^== /gm, " == "), ...after].filter(Boolean).join("\n");
}
