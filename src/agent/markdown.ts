import { lexer, type MarkedOptions, type Token, Tokenizer, type Tokens } from "marked";

// No answer needs more than this, and beyond it the parser runs out of stack or time.
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}|^ {200}|\[{20}/m;
const MOST_LINKS = 40;
const MOST_MARKS = 800;
const BARE_PIPES = /(?<!\\)\|/g;

/** A model's Markdown as any viewer reads it. What is unreasonable comes back as one block of raw text. */
export function parseMarkdown(text: string, options: MarkedOptions = {}): Token[] {
  const unreasonable = TOO_DEEP.test(text) || text.split("\n\n").some(isCrowded);
  return unreasonable ? [{ type: "html", block: true, raw: text, text }] : lexer(text, { gfm: true, ...options });
}

/** The same for the terminal and the console, where no character of a command, a path or a log line may be lost. */
export function parseLiterally(text: string, { breaks = false } = {}): Token[] {
  return parseMarkdown(text, { breaks, tokenizer: new LiteralTokenizer() });
}

class LiteralTokenizer extends Tokenizer {
  /** `[error]: ENOSPC` is a log line, and not a link's definition. */
  override def(): undefined {}

  /** Nor is `__init__.py` bold, or the middle of a pattern with two stars emphasised. */
  override emStrong(source: string, masked: string, before = ""): Tokens.Em | Tokens.Strong | undefined {
    const opens = /^(\*\*|\*[\p{L}\p{N}])/u.test(source) && !/[\w/.=*-]/.test(before);
    return opens ? super.emStrong(source, masked, before) : undefined;
  }

  /** A pipe in a cell's code does not end the cell. A row that still has cells to spare would lose them. */
  override table(source: string): Tokens.Table | undefined {
    const raw = super.table(source)?.raw;
    if (!raw) return undefined;
    const escaped = raw.replace(/`[^`\n]+`/g, (code) => code.replace(BARE_PIPES, "\\|"));
    const table = super.table(escaped);
    const cellsOf = (row: string): number => row.replace(/^\s*\||\|\s*$/g, "").split(BARE_PIPES).length;
    return table && escaped.split("\n").every((row) => cellsOf(row) <= table.header.length)
      ? { ...table, raw }
      : undefined;
  }
}

function isCrowded(paragraph: string): boolean {
  return paragraph.split("](").length > MOST_LINKS || paragraph.split(/[*_~`<]/).length > MOST_MARKS;
}
