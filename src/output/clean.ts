import { findKeyword } from "./digest/severity.ts";

const ESC = "\x1b";
/** Cursor and colour sequences, window titles and links, character-set switches, and two-character escapes. */
const ESCAPES = new RegExp(
  String.raw`${ESC}(?:\[[0-?]*[ -/]*[@-~]|\][^\x07${ESC}\n]{0,2000}(?:\x07|${ESC}\\)|[ -/]*[0-~])?`,
  "g",
);
const TO_FIRST_COLUMN = new RegExp(String.raw`${ESC}\[[01]?G`, "g");
const DATED = /^\W?(?:\d{4}-\d\d-\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:)|\[\d\d\/[A-Z][a-z]{2}\/\d{4}:/;
const SAMPLE = 512;
const CONTROL = /(?![\t-\r]|\p{Cc}\[)\p{Cc}/gu;
const READABLE_LINE = /(?<![^\p{Cc}\ufffd])[^\p{Cc}\ufffd]{4}[^\p{Cc}\ufffd]*\n/gu;

/** What a terminal would be left showing: no escape sequences, and only the last state of a redrawn line. */
export function withoutTerminalCodes(text: string): string {
  let clean = text;
  if (clean.includes(ESC)) clean = clean.replace(TO_FIRST_COLUMN, "\r").replace(ESCAPES, "");
  if (clean.includes("\b")) clean = clean.replace(/[^\n\b]?[\b]+/gu, "");
  if (clean.includes("\0")) clean = clean.replace(/\0+\n?/g, "\n");
  return hasRedraw(clean) ? clean.replace(/[^\n]+/g, lastDrawn) : clean;
}

function hasRedraw(text: string): boolean {
  let at = text.indexOf("\r");
  while (at >= 0 && text[at + 1] === "\n") at = text.indexOf("\r", at + 2);
  return at >= 0;
}

function lastDrawn(line: string): string {
  if (!line.slice(0, -1).includes("\r")) return line;
  const states = line.split("\r").filter((state) => state.trim() !== "");
  // A message that a progress bar wrote over is still a message.
  // Dates mean a log whose lines end in carriage returns.
  const isLog = states.some((state) => DATED.test(state) && !/\d%/.test(state));
  const isMessage = (state: string): boolean => isLog || (!/\d%/.test(state) && findKeyword(state) >= 0);
  const kept = states.filter((state, index) => index === states.length - 1 || isMessage(state));
  return kept.join("\n") + (line.endsWith("\r") ? "\r" : "");
}

/** The text in a stretch of binary data; nothing when the stretch is all text. */
export function textAmongBinary(text: string): string | undefined {
  if (!text.includes("\0") && !text.includes("\ufffd")) return undefined;
  // A log that was cut short by a crash has a hole of zeros, with good lines around it.
  const rest = text.replace(/\0{16,}/g, "");
  const sample = rest.length <= 2 * SAMPLE ? rest : rest.slice(0, SAMPLE) + rest.slice(-SAMPLE);
  const controls = sample.match(CONTROL) ?? [];
  const zeros = controls.filter((control) => control === "\0").length;
  const isBinary = controls.length - zeros > sample.length * 0.02 || (zeros > 8 && zeros > sample.length * 0.4);
  // Random bytes make short readable runs by chance.
  const isMeant = (line: string): boolean => line.length > 14 || findKeyword(line) >= 0;
  if (isBinary) return (rest.match(READABLE_LINE) ?? []).filter(isMeant).join("");
  return rest.length < text.length ? rest : undefined;
}
