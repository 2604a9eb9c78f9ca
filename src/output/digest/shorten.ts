import { clip } from "../../core/text.ts";
import { type Message, wording } from "./prefix.ts";
import { findKeyword } from "./severity.ts";

/** Keeps a line's start, and the place that matters if that lies further on. */
export function clipAround(line: string, width: number, at: number): string {
  if (line.length <= width || at < width * 0.7) return clip(line, width);
  const head = clip(line, Math.floor(width * 0.4));
  const from = Math.min(at - Math.floor(width * 0.2), line.length - (width - head.length));
  return head + clip(line.slice(from).replace(/^[\udc00-\udfff]/, ""), width - head.length);
}

/** Keeps both ends: the cause of an error tends to stand last. */
export function clipMiddle(line: string, width: number): string {
  if (line.length <= width) return line;
  const head = clip(line, Math.ceil(width * 0.6));
  return head + line.slice(line.length - (width - head.length)).replace(/^[\udc00-\udfff]/, "");
}

/** At this many words, a gist also drops its program's name and every long id. */
export const FEW_WORDS = 9;
/** Below this many, it drops the labels and fields around the message. */
const MANY_WORDS = 18;

/** The shortest form that still tells a message from the others: its first words, and its keyword. */
export function gist(message: Message, words: number): string {
  const { source } = message;
  const body = words < MANY_WORDS ? message.body : wording(message);
  const isBarest = words <= FEW_WORDS;
  const tokens = withoutIds(body, isBarest).split(" ");
  let [end, seen] = [0, 0];
  for (; end < tokens.length && seen < words; end++) {
    const token = tokens[end] ?? "";
    seen += token.includes("/")
      ? 0
      : (token.match(/(?<![A-Za-z\d])[A-Za-z]{2,}(?![A-Za-z\d])|[^ -~…]{2}/g)?.length ?? 0);
  }
  const start = tokens.slice(0, end).join(" ");
  const keyword = findKeyword(start) < 0 ? tokens.findIndex((token) => findKeyword(token) >= 0) : -1;
  const later =
    keyword < end ? "" : `${keyword > end ? "…" : " "}${clip(tokens.slice(keyword, keyword + 2).join(" "), 32)}`;
  const isCut = (later ? keyword + 2 : end) < tokens.length;
  return `${shortSource(source, isBarest)}${clip(start, 18 * words)}${later}${isCut ? "…" : ""}`.replace(/…+/g, "…");
}

function withoutIds(text: string, all: boolean): string {
  const shorter = text
    .replace(/\b(?:0x)?(?=[a-f-]{0,8}\d)[\da-f][\da-f:.-]{8,}[\da-f]\b/gi, (id) =>
      /^[\d.:]{7,21}$/.test(id) ? id : "…",
    )
    .replace(/(?<![\w/])(?:\/[\w.@-]+){3,}(?=\/[\w.@-])/g, "/…");
  return all
    ? shorter.replace(/\d(?:[\d.:_/-]|(?<=_)[a-z]_){4,}\d/g, "…").replace(/…(?:[ ,;:=…]|\d)*…/g, "…")
    : shorter;
}

function shortSource(source: string, isBarest: boolean): string {
  if (source === "") return "";
  if (/(?:Exception|Error):$/.test(source)) return `${source} `;
  // A plain word and a colon may well be the start of the message itself.
  if (isBarest && /\[\d+\]|\..+\.|:\d+\]$|^kernel:$/.test(source)) return "";
  return `${source.replace(/\[\d+\]/, "").replace(/^(?:[\w-]+\.){2,}(?=[\w$-]{4})/, "")} `;
}
