import picomatch from "picomatch";
import { OpsbeltError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { counted } from "../../core/text.ts";
import type { Outcome, RunContext } from "../../runtime/tool.ts";
import { gradedFile } from "./effects.ts";
import { firstPage, printable, walk, withSlash } from "./walk.ts";

const MAX_MATCHES = 100_000;
const MAX_IN_DATA = 10_000;
/** Each further star multiplies the ways in which one name can fail to match. */
const MAX_STARS = 5;

export async function search(
  plan: Plan<{ pattern: string; recursive: boolean }>,
  context: RunContext,
): Promise<Outcome> {
  const folder = gradedFile(plan);
  const root = withSlash(folder.path);
  const { pattern, recursive } = plan.detail;
  const glob = (pattern.startsWith(root) ? `./${pattern.slice(root.length)}` : pattern).replace(/(.)\/$/, "$1");
  const byName = glob.replace(/^(?:\*\*\/)+/, "");
  const isByPath = byName.includes("/");
  const matcher = compile(isByPath ? glob : byName);

  const paths: string[] = [];
  let links = 0;
  const { notes, isComplete } = await walk(
    folder,
    {
      depth: recursive ? Number.POSITIVE_INFINITY : 1,
      visit(parent, entry) {
        if (entry.isSymbolicLink()) links++;
        if (!matcher.test(isByPath ? parent + entry.name : entry.name)) return true;
        return paths.length < MAX_MATCHES && paths.push(`${parent}${entry.name}${entry.isDirectory() ? "/" : ""}`) > 0;
      },
    },
    context,
  );
  if (!isComplete && paths.length === MAX_MATCHES) {
    notes.push(`Stopped at ${counted(MAX_MATCHES, "match", "matches")}. Narrow the pattern or the path.`);
  }
  if (paths.length === 0) {
    const whole = /[*?]/.test(pattern) ? "" : " A pattern matches whole names: put * around a part of one.";
    notes.unshift(`No matches.${whole}${links > 0 && recursive ? " Links to folders are not followed." : ""}`);
  }
  paths.sort();
  const truncated = !isComplete || paths.length > MAX_IN_DATA;
  const inData = paths.slice(0, MAX_IN_DATA).map((path) => root + path);
  const data = context.output.redactor.data({ paths: inData, ...(truncated ? { truncated } : {}) });
  return {
    ...firstPage(
      paths.map((path) => printable(root + path)),
      notes,
      context,
    ),
    data,
  };
}

function compile(glob: string): RegExp {
  if (/^(?:\/|\.\.\/)/.test(glob)) {
    throw new OpsbeltError("invalid", "The pattern must be relative to path. Put the folder in path.");
  }
  // Alternatives are tried one after another, so a group of them counts as its worst.
  const starsIn = (text: string): number => text.match(/\*+/g)?.length ?? 0;
  const worst = glob.replace(/\{[^{}]*\}/g, (group) => "*?".repeat(Math.max(...group.split(",").map(starsIn))));
  if (starsIn(worst) > 2 * MAX_STARS || worst.split("/").some((name) => starsIn(name) > MAX_STARS)) {
    throw new OpsbeltError("invalid", `The pattern has too many stars. Use at most ${MAX_STARS} in one name.`);
  }
  // Left alone, these would be read as a regular expression.
  const literal = glob.replace(/\\.|[()|+]/g, (found) => (found.length > 1 ? found : `[${found}]`));
  return picomatch.makeRe(literal, { dot: true, nonegate: true, noextglob: true, posix: true, flags: "s" });
}
