import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { parseLiterally } from "../../src/agent/markdown.ts";
import { shown } from "../lib/format.ts";
import { CodeBlock } from "./code.tsx";

const MAX_CHARACTERS = 100_000;
const MAX_DEPTH = 12;

/** A model's Markdown, as elements made from the lexer's tokens. HTML in it stays text, and nothing is fetched. */
export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => {
    const tokens = lex(shown(text));
    return tokens ? draw(tokens, 0) : <p class="verbatim">{shown(text)}</p>;
  }, [text]);
  return <div class="markdown">{content}</div>;
}

function lex(text: string): Token[] | undefined {
  try {
    return text.length <= MAX_CHARACTERS ? parseLiterally(text, { breaks: true }) : undefined;
  } catch {
    return undefined; // Nested too deeply for the lexer.
  }
}

function draw(tokens: Token[], depth: number): ComponentChildren {
  return tokens.map((token) => (depth > MAX_DEPTH ? token.raw : drawToken(token as MarkedToken, depth)));
}

function drawToken(token: MarkedToken, depth: number): ComponentChildren {
  const inner = (parent: { tokens: Token[] }): ComponentChildren => draw(parent.tokens, depth + 1);
  switch (token.type) {
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, {}, inner(token));
    case "paragraph":
      return <p>{inner(token)}</p>;
    case "blockquote":
    case "strong":
    case "em":
      return h(token.type, {}, inner(token));
    case "del":
      // One tilde is a home folder or "about", not a deletion.
      return token.raw.startsWith("~~") ? <del>{inner(token)}</del> : ["~", inner(token), "~"];
    case "br":
    case "hr":
      return h(token.type, {});
    case "code":
      return <CodeBlock text={token.text} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "list": {
      const items = token.items.map((item) => h("li", {}, item.task && (item.checked ? "☑ " : "☐ "), inner(item)));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return drawTable(token, inner);
    case "link":
      return drawLink(token, inner(token));
    case "text":
      return token.tokens ? draw(token.tokens, depth + 1) : token.text;
    case "html":
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    case "space":
      return null;
    default:
      return token.raw;
  }
}

/** An address can carry data out, so it always stands in full beside the words that a model chose for it. */
function drawLink({ href, text, raw }: Tokens.Link, label: ComponentChildren): ComponentChildren {
  if (!/^https?:\/\//i.test(href)) return raw;
  const link = (
    <a href={href} target="_blank" rel="noreferrer">
      {href}
    </a>
  );
  return href.endsWith(text) ? link : [label, " (", link, ")"];
}

function drawTable({ header, rows }: Tokens.Table, inner: (cell: Tokens.TableCell) => ComponentChildren): VNode {
  const row = (tag: string, cells: Tokens.TableCell[]): VNode =>
    h("tr", {}, ...cells.map((cell) => h(tag, { class: cell.align ?? "" }, inner(cell))));
  return (
    <div class="table-frame">
      <table>
        <thead>{row("th", header)}</thead>
        <tbody>{rows.map((cells) => row("td", cells))}</tbody>
      </table>
    </div>
  );
}
