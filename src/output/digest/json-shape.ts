import { clip } from "../../core/text.ts";
import { detached, fitting } from "../strings.ts";
import { findKeyword } from "./severity.ts";

/** All the values at one path. */
interface Node {
  path: string;
  depth: number;
  count: number;
  children: Map<string, Node>;
  /** Each value's count, and the item in which it was first seen. */
  values: Map<string, { count: number; item: string }>;
  varies: boolean;
}

interface Frame {
  node: Node;
  isArray: boolean;
  key: string | undefined;
}

const GAP = /[\s,:]*/y;
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}[\]]|(?:-?\d[\d.eE+-]*|true|false|null|\[REDACTED:\w+\])(?=[\s,\]}])/y;
const [MOST_NODES, MOST_KEYS, MOST_VALUES, DEEPEST] = [3_000, 100, 12, 200];
const MOST_READ = 64_000_000;
const LONGEST_TOKEN = 2_000_000;
const VALUE_WIDTH = 100;

/** The paths of one JSON document and the values at each, read as a stream. */
export class JsonShape {
  /** False once the text has turned out to be something else, such as JSON lines. */
  isValid = true;
  readonly #nodes: Node[] = [];
  readonly #stack: Frame[] = [];
  #rest = "";
  #read = 0;
  /** The current item of the outermost list: its path's node, its depth and its name. */
  #item: { node: Node; depth: number; name?: string } | undefined;

  add(text: string): void {
    if (!this.isValid || this.#read > MOST_READ) return;
    this.#read += text.length;
    const source = this.#rest + text;
    let at = endOf(GAP, source, 0);
    for (let end = endOf(TOKEN, source, at); end > at && this.isValid; end = endOf(TOKEN, source, at)) {
      this.#take(source.slice(at, end));
      at = endOf(GAP, source, end);
    }
    this.#rest = source.slice(at);
    if (this.#rest.includes("\n") || this.#rest.length > LONGEST_TOKEN) this.isValid = false;
  }

  /** One line a path. When they do not all fit, those with an odd value stay, and then the outer ones. */
  describe(room: number): string[] | undefined {
    if (!this.isValid || this.#nodes.length < 2) return undefined;
    const entries = this.#nodes.flatMap((node) => {
      const text = describeNode(node);
      return text ? [{ text, rank: hasOddValue(node) ? 0 : node.depth }] : [];
    });
    const heading = this.#read > MOST_READ ? `JSON shape, of the first ${MOST_READ} characters:` : "JSON shape:";
    const ranked = entries.toSorted((a, b) => a.rank - b.rank).map(({ text }) => text);
    const kept = new Set(fitting(ranked, room - heading.length - 30));
    const more = kept.size < entries.length ? [`… and ${entries.length - kept.size} more paths`] : [];
    return fitting([heading, ...entries.map(({ text }) => text).filter((text) => kept.has(text)), ...more], room);
  }

  #take(token: string): void {
    const frame = this.#stack.at(-1);
    if ((!frame && this.#nodes.length > 0) || this.#stack.length > DEEPEST) this.isValid = false;
    else if (token === "}" || token === "]") this.#stack.pop();
    else if (frame && !frame.isArray && frame.key === undefined) frame.key = token.slice(1, -1);
    else {
      const node = frame ? this.#child(frame.node, frame.isArray ? "[]" : stepTo(frame, token)) : this.#node("", 0);
      node.count++;
      if (this.#item && this.#stack.length < this.#item.depth) this.#item = undefined;
      if (frame?.isArray && this.#stack.length <= (this.#item?.depth ?? DEEPEST))
        this.#item = { node, depth: this.#stack.length };
      if (token === "{" || token === "[") this.#stack.push({ node, isArray: token === "[", key: undefined });
      else this.#value(node, clip(token, VALUE_WIDTH), frame?.key);
      if (frame) frame.key = undefined;
    }
  }

  #value(node: Node, value: string, key = ""): void {
    const item = this.#item;
    if (item && item.name === undefined && /^(?:name|id|\w+Id)$/.test(key)) item.name = value;
    const seen = node.values.get(value);
    if (seen) seen.count++;
    else if (node.values.size < MOST_VALUES || (node.values.size < 2 * MOST_VALUES && findKeyword(value) >= 0)) {
      const place = item ? `item ${item.node.count - 1}${item.name && item.name !== value ? ` ${item.name}` : ""}` : "";
      node.values.set(detached(value), { count: 1, item: detached(place) });
    } else node.varies = true;
  }

  /** An object with very many keys is a map, and its further keys share one path. */
  #child(parent: Node, step: string): Node {
    const known = parent.children.get(step);
    if (known) return known;
    const key = parent.children.size < MOST_KEYS && this.#nodes.length < MOST_NODES ? detached(step) : ".*";
    if (this.#nodes.length >= 2 * MOST_NODES) return parent;
    const node = parent.children.get(key) ?? this.#node(parent.path + key, parent.depth + 1);
    parent.children.set(key, node);
    return node;
  }

  #node(path: string, depth: number): Node {
    const node: Node = { path, depth, count: 0, children: new Map(), values: new Map(), varies: false };
    this.#nodes.push(node);
    return node;
  }
}

/** Where a match that starts here ends. Unlike `exec`, it leaves no garbage. */
function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** Objects under keys that are not field names, such as paths or ids, are the entries of a map. */
function stepTo({ key = "", node }: Frame, token: string): string {
  const step = `.${clip(key, 60)}`;
  const isEntry = token === "{" && node.children.size >= 3 && !node.children.has(step) && !/^[A-Za-z_]+$/.test(key);
  return isEntry ? ".*" : step;
}

function hasOddValue({ values, varies, count }: Node): boolean {
  const isRare = [...values.values()].some((value) => value.count * 20 <= count);
  return (isRare && !varies) || [...values.keys()].some((value) => findKeyword(value) >= 0);
}

function describeNode({ path, count, values, varies, children }: Node): string | undefined {
  if (values.size === 0) {
    if (path.endsWith("[]")) return `${path}: ${count} item${count === 1 ? "" : "s"}`;
    return children.size === 0 ? `${path}: empty` : undefined;
  }
  const listed = [...values].filter(([value], index) => !varies || index < 2 || findKeyword(value) >= 0);
  const parts = listed
    .sort((a, b) => a[1].count - b[1].count)
    .map(([value, { count: times, item }]) => {
      const isOdd = item !== "" && (varies ? findKeyword(value) >= 0 : times * 20 <= count);
      return `${value}${count > 1 && !varies ? ` ×${times}` : ""}${isOdd ? ` (${item})` : ""}`;
    });
  return clip(`${path}: ${parts.join(", ")}${varies ? `, … ${count} values` : ""}`, 500);
}
