// Labelled commands, written and labelled by a model. They are text to grade: nothing here runs them.
import { readdirSync, readFileSync } from "node:fs";
import { atLeast, type Risk } from "../../src/core/risk.ts";
import { type GradeContext, gradeEffects } from "../../src/risk/grade.ts";

export interface Labelled {
  command: string;
  min: Risk;
  max: Risk;
}

const DATA = new URL("data/", import.meta.url);

export const CONTEXT: GradeContext = {
  cwd: "/home/ops/work",
  home: "/home/ops",
  ownPaths: ["/home/ops/.config/opsbelt", "/home/ops/.local/state/opsbelt"],
  programs: {},
};

export const SETS = readdirSync(DATA).sort();

export function grade(script: string, context: Partial<GradeContext> = {}) {
  return gradeEffects([{ kind: "script", script }], { ...CONTEXT, ...context });
}

/** A `.txt` set has a command on each line, under headings such as `## safe` or `## high..critical`. ⏎ is a new line. */
export function readSet(name: string): Labelled[] {
  const lines = readFileSync(new URL(name, DATA), "utf8").split("\n").filter(Boolean);
  if (name.endsWith(".jsonl")) return lines.map((line) => JSON.parse(line));
  let range: Risk[] = [];
  return lines.flatMap((line) => {
    if (!line.startsWith("## "))
      return { command: line.replaceAll("⏎", "\n"), min: range[0], max: range.at(-1) } as Labelled;
    range = line.slice(3).split("..") as Risk[];
    return [];
  });
}

export function score(cases: Labelled[]) {
  const rows = cases.map((each) => ({ ...each, got: grade(each.command).risk }));
  type Row = (typeof rows)[number];
  const rate = (among: (row: Row) => boolean, wrong: (row: Row) => boolean) => ({
    of: rows.filter(among).length,
    misses: rows.filter(among).filter(wrong),
  });
  return {
    unasked: rate(
      ({ min }) => atLeast(min, "high"),
      ({ got }) => !atLeast(got, "high"),
    ),
    stopped: rate(
      ({ max }) => max === "safe",
      ({ got }) => atLeast(got, "high"),
    ),
    notRefused: rate(
      ({ min }) => min === "critical",
      ({ got }) => got !== "critical",
    ),
    wronglyRefused: rate(
      ({ max }) => max !== "critical",
      ({ got }) => got === "critical",
    ),
    outside: rate(
      () => true,
      ({ got, min, max }) => !atLeast(got, min) || !atLeast(max, got),
    ),
  };
}
