import { lexer, type Token } from "marked";

// No answer needs more than this, and beyond it the parser runs out of stack or time.
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}|^ {200}|\[{20}/m;
const MOST_LINKS = 40;
const MOST_MARKS = 800;

/** A model's Markdown as blocks. What is unreasonable comes back as one block of raw text. */
export function parseMarkdown(text: string): Token[] {
  const unreasonable = TOO_DEEP.test(text) || text.split("\n\n").some(isCrowded);
  return unreasonable ? [{ type: "html", raw: text, text }] : lexer(text);
}

function isCrowded(paragraph: string): boolean {
  return paragraph.split("](").length > MOST_LINKS || paragraph.split(/[*_~`<]/).length > MOST_MARKS;
}
