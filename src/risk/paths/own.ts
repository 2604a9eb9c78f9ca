import type { Frame } from "../frame.ts";
import { isLiteral, replaceMarkers, SOME } from "../value.ts";
import { fromHome } from "./credentials.ts";
import { relation } from "./glob.ts";
import { isWithin } from "./resolve.ts";

export type OwnKind = "configuration" | "state";

const USUAL =
  /(?:^|\/)(?:(\.config|etc)|\.local\/state)\/opsbelt(?:\/|$)|[\ufdd0-\ufdd2]\/opsbelt\/(?:(config\.ya?ml)|audit|approvals|outputs?)/;
const USUAL_PLACES = ["~/.config/opsbelt", "~/.local/state/opsbelt"];
const MENTION = /(\.config|\.local\/state)\/opsbelt(?![\w.-])/;

/** Which of opsbelt's own places the path is in, or as a pattern could be in. */
export function ownKind(frame: Frame, path: string): OwnKind | undefined {
  const usual = path.includes("opsbelt") ? USUAL.exec(path) : null;
  if (usual) return usual[1] || usual[2] ? "configuration" : "state";
  const inside = isLiteral(path)
    ? ownPaths(frame).filter((own) => isWithin(path, own))
    : related(frame, path, (how) => how !== "above" && !path.includes(SOME));
  if (inside.length === 0) return undefined;
  return inside.every((own) => isConfiguration(frame, own)) ? "configuration" : "state";
}

/** Whether the folder has one of opsbelt's own places somewhere below it. */
export function holdsOwn(frame: Frame, path: string): boolean {
  return related(frame, path, (how) => how === "above").length > 0;
}

/** Whether text that cannot be read as a path, such as a program's source, names one of those places. */
export function mentionsOwn(frame: Frame, text: string): boolean {
  return MENTION.test(text) || ownPaths(frame).some((own) => text.includes(`${own}/`) || text.endsWith(own));
}

function related(frame: Frame, path: string, counts: (how: string) => boolean): string[] {
  // An unknown piece is not taken to spell out one of our names; a wildcard is.
  const pattern = path.replace(/[\ufdd0-\ufdd4\ufdd7-\ufdd9]/g, "x");
  const homely = fromHome(pattern[0] === "/" || pattern[0] === "~" ? pattern : `~/${pattern}`, frame.scope.home);
  const reaches = (from: string, own: string): boolean => {
    const how = relation(from, own);
    return how !== undefined && counts(how);
  };
  // Another user's whole home may be removed, so only the places inside a home count for everyone.
  const usual = replaceMarkers(homely, "") === "~" ? [] : USUAL_PLACES.filter((own) => reaches(homely, own));
  return [...usual, ...ownPaths(frame).filter((own) => reaches(pattern, own))];
}

function ownPaths(frame: Frame): string[] {
  return frame.report.context.ownPaths;
}

/** The list holds the configuration folder, the state folder, then any named file. What is unclear counts as state. */
function isConfiguration(frame: Frame, own: string): boolean {
  const all = ownPaths(frame);
  if (/\.ya?ml$|(^|\/)\.?config\/opsbelt$/.test(own)) return true;
  return all.length > 1 && all.lastIndexOf(own) !== 1 && !/\bstate\b/.test(own);
}
