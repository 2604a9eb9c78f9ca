import type { MarkedToken, Token, Tokens } from "marked";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { parseLiterally } from "../../agent/markdown.ts";
import { visible } from "../../core/text.ts";
import type { Paint } from "./style.ts";

/** The blocks of a model's Markdown. Control characters are spelt out first. */
export function blocksOf(markdown: string): Token[] {
  return parseLiterally(visible(markdown.replaceAll("\r\n", "\n")));
}

/**
 * Blocks as a terminal shows them. Code is neither wrapped nor decorated, so it can be copied.
 * Without colour it keeps its backticks.
 */
export function render(blocks: Token[], width: number, paint: Paint, gap = "\n\n"): string {
  const wrap = (text: string): string => wrapAnsi(text, Math.max(20, width));

  function inline(tokens: Token[]): string {
    return (tokens as MarkedToken[]).map(span).join("");
  }

  function span(token: MarkedToken): string {
    switch (token.type) {
      case "strong":
        return paint("bold", inline(token.tokens));
      case "codespan": {
        const painted = paint("cyan", token.text);
        return painted === token.text ? token.raw : painted;
      }
      case "link":
        return token.raw.startsWith("[") ? `${inline(token.tokens)} (${token.href})` : token.raw;
      case "text":
        return token.tokens ? inline(token.tokens) : token.raw;
      // What looks like other markup is as often a glob, a path or kubectl's <none>.
      default:
        return token.raw;
    }
  }

  function list({ items, ordered, start }: Tokens.List): string {
    const lines = items.map((item, index) => {
      const marker = `${ordered ? `${Number(start) + index}.` : "•"} ${item.task ? `[${item.checked ? "x" : " "}] ` : ""}`;
      const body = render(item.tokens, width - marker.length, paint, "\n");
      return marker + body.replaceAll("\n", `\n${" ".repeat(marker.length)}`);
    });
    return lines.join("\n");
  }

  function table({ header, rows }: Tokens.Table): string {
    const names = header.map(({ tokens }) => paint("bold", inline(tokens)));
    const body = rows.map((row) => row.map(({ tokens }) => inline(tokens)));
    const all = [names, ...body];
    const widths = names.map((_, column) => Math.max(...all.map((row) => stringWidth(row[column] ?? ""))));
    if (widths.reduce((sum, each) => sum + each + 2, -2) > width) {
      return body.map((row) => row.map((cell, column) => wrap(`${names[column]}: ${cell}`)).join("\n")).join("\n\n");
    }
    const padded = (cell: string, column: number): string =>
      cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell));
    return all.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
  }

  function block(token: MarkedToken): string {
    switch (token.type) {
      case "heading":
        return wrap(paint(["bold", "underline"], inline(token.tokens)));
      case "paragraph":
      case "text":
        return wrap(token.tokens ? inline(token.tokens) : token.text);
      case "code": {
        const painted = token.text.replace(/.+/g, (line) => paint("cyan", line));
        return painted === token.text ? token.raw.trimEnd() : painted;
      }
      case "list":
        return list(token);
      case "table":
        return table(token);
      case "blockquote":
        return render(token.tokens, width - 2, paint).replace(/^/gm, paint("dim", "│ "));
      default:
        return token.raw.trim();
    }
  }

  return (blocks as MarkedToken[]).map(block).filter(Boolean).join(gap);
}
