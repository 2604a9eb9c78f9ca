// The one place that names the parser's package.
import { type ParsedScript, parse } from "unbash";
import { OpsbeltError } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";

export type * from "unbash";

const MAX_CHARACTERS = 1_000_000;

export function tooComplex(what: string): OpsbeltError {
  return new OpsbeltError("invalid", `The command is too complex to grade: ${what}. Split it into simpler calls.`);
}

export function checkLength(text: string): void {
  if (text.length > MAX_CHARACTERS) {
    throw new OpsbeltError(
      "invalid",
      `The command has ${counted(text.length, "character")}, and the limit is ${counted(MAX_CHARACTERS, "character")}. Send large content with write_file, or split the command.`,
    );
  }
}

export function parseScript(text: string): ParsedScript {
  checkLength(text);
  return parse(text);
}
