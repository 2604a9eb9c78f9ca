import { Finding } from "../finding.ts";
import type { Frame } from "../frame.ts";
import { read } from "../paths/read.ts";
import { write } from "../paths/write.ts";
import { BREAK, isLiteral, NUMBER, SECRET, UNKNOWN } from "../value.ts";
import { assign } from "./environment.ts";
import { expandParts, expandText, expandWord } from "./expand.ts";
import type { HereDoc, Redirect, Redirection } from "./parser.ts";
import { bashOnly, sourceOf } from "./syntax.ts";

const ALWAYS_OPENS = /^[\d&]?(>>?|<) ?(\/dev\/null|&[012])$/;

interface Streams {
  stdin: string | undefined;
  /** What the command prints is not all, or not only, what the next one reads. */
  diverted: boolean;
}

/** Grades each redirection as a part of its own. `lastWord` is where the command's last word starts. */
export function applyRedirects(redirects: readonly Redirection[], frame: Frame, lastWord = 0): Streams {
  const streams: Streams = { stdin: frame.stdin, diverted: false };
  for (const redirect of redirects) {
    const finding = new Finding(frame, sourceOf(frame, redirect));
    const { descriptor, operator } = redirect;
    if (descriptor?.type === "FileDescriptorVariable") {
      bashOnly(frame, finding.text, true);
      assign(frame, { name: descriptor.name, value: NUMBER, text: finding.text, exported: false });
    }
    if (operator === "<<<" || operator[0] === "&")
      bashOnly(frame, finding.text, operator[0] === "&" && redirect.pos < lastWord);
    const number = descriptor
      ? descriptor.type === "FileDescriptor"
        ? descriptor.value
        : -1
      : operator[0] === "<"
        ? 0
        : 1;

    let input: string | undefined = UNKNOWN;
    if (redirect.type === "HereDoc") input = hereDocument(redirect, frame);
    else if (!redirect.target) finding.note("high", "has no file to redirect to");
    else if (redirect.type === "HereString") input = `${expandText(redirect.target, frame)}\n`;
    else {
      const targets = expandWord(redirect.target, frame);
      for (const target of targets) openFile(finding, redirect, target);
      if (targets[0] === "/dev/null") input = undefined;
    }
    if (input?.includes(SECRET)) finding.reveals("passes on a variable that is named like a credential");
    if (number === 0) streams.stdin = input;
    else streams.diverted ||= number === 1 || operator === ">&";
    finding.submit();
  }
  return streams;
}

/** A command whose file cannot be opened does not run, so what it sets may stay as it was. */
export function unlessRedirectFails(redirects: readonly Redirection[], frame: Frame, run: () => string): string {
  const mayFail = (redirect: Redirection): boolean =>
    redirect.type !== "HereDoc" && redirect.type !== "HereString" && !ALWAYS_OPENS.test(sourceOf(frame, redirect));
  if (!redirects.some(mayFail)) return run();
  let output = "";
  frame.scope.maybe(() => {
    output = run();
  });
  return isLiteral(output) && output !== "" ? output + UNKNOWN : output;
}

function openFile(finding: Finding, { operator }: Redirect, target: string): void {
  if (operator.endsWith("&") && /^([\d\ufdd7]+-?|-)$/.test(target)) return;
  if (operator === ">&") bashOnly(finding.frame, finding.text);
  if (operator[0] === "<") read(finding, target);
  if (operator !== "<" && operator !== "<&") write(finding, target, operator.endsWith(">>") ? "append" : "replace");
}

function hereDocument({ body, delimiter, operator }: HereDoc, frame: Frame): string {
  let text = body.text;
  if (body.parts) text = expandParts(body.parts, frame).replaceAll(BREAK, " ");
  else if (!delimiter?.quoted) text = text.replace(/\\\n|\\([$`\\])/g, "$1");
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}
