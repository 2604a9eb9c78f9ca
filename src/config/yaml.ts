import { Composer, type CST, type Document, isMap, isNode, isSeq, Lexer, LineCounter, Parser, visit } from "yaml";
import { messageOf, OpsbeltError } from "../core/errors.ts";

const MAX_DEPTH = 64;
const USUAL_FIX = "Check the indentation, and put quotes around a value that has : # * or !.";

/** Says where a key was written: a file and a line, where there is a file. */
export type Locate = (path: PropertyKey[]) => string;

type Refuse = (offset: number, problem: string) => never;

/** A file's one YAML document. A mistake is thrown with its line and its fix. */
export function parseYaml(text: string, file: string): { value: unknown; locate: Locate } {
  const lines = new LineCounter();
  const at = (offset: number): string => `${file}:${lines.linePos(offset).line}`;
  const refuse: Refuse = (offset, problem) => {
    throw new OpsbeltError("invalid", `${at(offset)}: ${problem}`);
  };
  // The library's own check for repeated keys compares each with every other.
  const composer = new Composer({ merge: true, uniqueKeys: false });
  const [first, second] = composer.compose(tokensOf(text, lines, refuse), true, text.length);
  const document = first as Document;
  const [error] = [...document.errors, ...document.warnings];
  const fix = error?.code === "TAB_AS_INDENT" ? "Indent with spaces." : USUAL_FIX;
  if (error) refuse(error.pos[0], `${error.message}. ${fix}`);
  if (second) refuse(second.range[0], "a second document starts here. Remove the --- line.");
  refuseRepeatedKeys(document, refuse);
  try {
    return { value: document.toJS(), locate: (path) => at(offsetOf(document, path)) };
  } catch (cause) {
    throw new OpsbeltError("invalid", `${file}: ${messageOf(cause)}. Put quotes around a value that starts with *.`);
  }
}

function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    const innermost = parser.stack[MAX_DEPTH];
    if (innermost) refuse(innermost.offset, `this is nested more than ${MAX_DEPTH} deep. Close its brackets.`);
  }
  yield* parser.end();
}

function refuseRepeatedKeys(document: Document, refuse: Refuse): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<string>();
      for (const key of items.map((pair) => pair.key).filter(isNode)) {
        const name = String(key);
        if (seen.has(name)) refuse(key.range?.[0] ?? 0, `the key ${name} is written twice. Merge the two entries.`);
        seen.add(name);
      }
    },
  });
}

/** Where the deepest existing step of a path starts. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
