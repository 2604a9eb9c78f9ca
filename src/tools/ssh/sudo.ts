import type { Part, Verdict } from "../../core/verdict.ts";

const SUDO = /(^|\/)sudo$/;
// The password's helper takes sudo's prompt as its program, so a script that could set either gets no password.
const PROMPT_OPTION = /^(-[ABbEeHiKklNnPSsVv]*p|--pro)/;
const HELPER_VARIABLE = /SUDO_(ASKPASS|PROMPT)/;

/** Whether a host's sudo password is offered to a script: only when the grader saw it call sudo in the usual way. */
export function offersPassword({ parts }: Verdict, script: string): boolean {
  const calls = parts.flatMap(commandsOf).filter(([program]) => SUDO.test(program ?? ""));
  return (
    calls.length > 0 &&
    calls.flat().every((word) => word !== null && !PROMPT_OPTION.test(word)) &&
    !HELPER_VARIABLE.test(script.replace(/\\\n|['"\\]/g, ""))
  );
}

function commandsOf({ wrappers = [], words = [] }: Part): (string | null)[][] {
  return [...wrappers, words];
}
