/** A log line without what every line repeats. */
export interface Message {
  level: string;
  /** The program or logger, with its colon. */
  source: string;
  /** Bracketed labels between the level and the message: a thread, a subsystem, a code. */
  tags: string;
  body: string;
  /** What trails the message: a structured line's other fields, or a logger's name. */
  fields: string;
}

export const CALENDAR_WORD =
  /^(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|UTC|GMT|[AP]M)$/;
const TIME = /\d:\d\d|\d{4}[-./]\d\d[-./]\d\d|\d{6}|\d\.\d{6}/;
const LEVEL_TOKEN =
  /^\W?(?:EMERG|ALERT|CRIT|CRITICAL|FATAL|SEVERE|ERROR|ERR|WARN|WARNING|NOTICE|LOG|INFO|DEBUG|TRACE|[VDIWEF])\W{0,2}$|^[[<](?:\w+:)?(?:emerg|alert|crit|error|warn|warning|notice|info|debug|Error|Warning|Warn|Info|Note|System)[\]>]$/;
const SOURCE_TOKEN = /^[^\s:]*[A-Za-z][^\s:]*:$|^\S+\.(?:go|cc|py):\d+\]$|^[a-z]\w*(?:\.[\w$]+){2,}$|[A-Za-z)]\[\d+\]$/;
const LOGGER_TOKEN = /^\((?:[a-z]+\.){2,}[A-Z][\w$]+\)$/;
const PREFIX_TOKENS = 14;
const NOISE_FIELD =
  /^(?:@?time(?:stamp)?|ts|t|date|pid|host(?:name)?|caller|v|thread|(?:trace|span|req|request)_?id|_.*)$/i;
const FIELD =
  /"([\w@.-]+)": ?("[^"\\]*(?:\\.[^"\\]*)*"?|[^\s,{}[\]]+)|(?<![^ ])([\w@.-]+)=("[^"\\]*(?:\\.[^"\\]*)*"?|\S*)/g;

const bare = (token: string): string => token.replace(/^\W+|\W+$/g, "");
const isStamp = (token: string): boolean => !/[A-Za-z]{2}/.test(token) || CALENDAR_WORD.test(bare(token));

/** The message with its labels and fields. */
export function wording({ tags, body, fields }: Message): string {
  return [tags, body, fields].filter(Boolean).join(" ");
}

/** Tells a line's prefix from its message, by what the output's lines have in common. */
export class Prefixes {
  readonly #usual = new Set<string>();

  constructor(lines: readonly string[]) {
    const counts = new Map<string, number>();
    for (const line of lines) {
      for (const token of new Set(line.split(/\s+/, PREFIX_TOKENS))) counts.set(token, (counts.get(token) ?? 0) + 1);
    }
    for (const [token, count] of counts) if (count >= 3 && count >= lines.length * 0.3) this.#usual.add(token);
  }

  split(line: string): Message {
    if (/^\{"|^(?:time|ts|t|level)=/.test(line)) return structured(line);
    const tokens = line.trim().split(/\s+/);
    const start = this.#prefixLength(tokens);
    let at = start;
    const level = LEVEL_TOKEN.test(tokens[at] ?? "")
      ? (tokens[at++] ?? "")
      : (/^[WEF](?=\d{4} )/.exec(line)?.[0] ?? "");
    if (at === 0) return { level, source: "", tags: "", body: tokens.join(" "), fields: "" };
    const afterThread = pastBrackets(tokens, at);
    if (SOURCE_TOKEN.test(tokens[afterThread] ?? "")) at = afterThread;
    const firstTag = at;
    while (level && pastBrackets(tokens, at) > at && pastBrackets(tokens, at) < tokens.length - 1)
      at = pastBrackets(tokens, at);
    const tags = tokens.slice(firstTag, at).join(" ");
    const source = !tags && SOURCE_TOKEN.test(tokens[at] ?? "") && at < tokens.length - 1 ? (tokens[at++] ?? "") : "";
    // The kernel's own clock, a request's id, a dash.
    for (let end = pastBrackets(tokens, at); at < tokens.length - 1; end = pastBrackets(tokens, at)) {
      const group = tokens.slice(at, Math.max(end, at + 1)).join(" ");
      if (!/^[-:|]+$|^\d+#\d+:$|^\*\d+$|^\[(?:[\d. -]+|req-.*)\]:?$/.test(group)) break;
      at = Math.max(end, at + 1);
    }
    const fields = at < tokens.length - 1 && LOGGER_TOKEN.test(tokens.at(-1) ?? "") ? (tokens.pop() ?? "") : "";
    return { level, source, tags, body: tokens.slice(at).join(" "), fields };
  }

  /** Up to the level or the program, if only stamps, ids and usual words lead there. Else just the timestamp. */
  #prefixLength(tokens: string[]): number {
    let hasTime = false;
    let stamps = 0;
    let unusual = 0;
    for (const [at, token] of tokens.slice(0, Math.min(PREFIX_TOKENS, tokens.length - 1)).entries()) {
      if (hasTime && unusual <= 1 && (LEVEL_TOKEN.test(token) || /[A-Za-z)]\[\d+\]:?$|^kernel:$/.test(token)))
        return at;
      if (hasTime && unusual === 0 && SOURCE_TOKEN.test(token)) return at;
      if (LEVEL_TOKEN.test(token)) break;
      hasTime ||= TIME.test(token);
      if (isStamp(token) && stamps === at) stamps++;
      if (!isStamp(token) && !/\d/.test(token) && !this.#usual.has(token) && !/^[A-Z]+$/.test(token)) unusual++;
    }
    return TIME.test(tokens.slice(0, stamps).join(" ")) ? stamps : 0;
  }
}

function pastBrackets(tokens: string[], at: number): number {
  if (!tokens[at]?.startsWith("[")) return at;
  return at + 1 + tokens.slice(at, at + 8).findIndex((token) => /\]:?$/.test(token));
}

/** JSON or logfmt, with the message and the error first. */
function structured(line: string): Message {
  let level = "";
  const [said, others]: [string[], string[]] = [[], []];
  for (const [, jsonKey, jsonValue, key = jsonKey ?? "", value = jsonValue ?? ""] of line.matchAll(FIELD)) {
    const text = value.replace(/^"|"$/g, "");
    if (/^(?:log\.)?(?:level|lvl|severity|levelname)$/i.test(key)) level = text;
    else if (/^(?:msg|message|log|event)$/i.test(key)) said.unshift(text);
    else if (/^(?:err|error|exception)$/i.test(key)) said.push(`${key}=${value}`);
    else if (!NOISE_FIELD.test(key)) others.push(`${key}=${value}`);
  }
  const [body, fields] = said.length > 0 ? [said, others] : [others, []];
  return { level, source: "", tags: "", body: body.join(" ") || line, fields: fields.join(" ") };
}
