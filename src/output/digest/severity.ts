/** 4 fatal, 3 an error, 2 a warning or a keyword in a calm line, 1 a hint of trouble, 0 nothing. */
export type Severity = 0 | 1 | 2 | 3 | 4;

const KEYWORD =
  /error|fail|exception|traceback|denied|permission|timeout|timed out|refused|unavailable|critical|fatal|panic|segfault|out of memory|oom-?kill|deadlock|corrupt|no space left|crashloop|warn|错误|失败|拒绝|超时|无法|异常|警告/i;
const FATAL = /\b(?:fatal|panic|segfault|out of memory|oom-?kill|emerg|no space left)/i;
const HINT =
  /\b(?:cannot|can't|could ?n[o']t|unable|invalid|illegal|unexpected|not found|no such|killed|killing|abort|crash|unhealthy|unreachable|unauthorized|forbidden|rejected|exceeded|expired|evict|throttl|back-?off|degraded|broken|reset by|too (?:many|long|quickly|frequently)|not responding|is down|is full|dropping|stuck|hung|blocked for|dumped core|core dump|by signal|lost|alert|will be destroyed|must be replaced|(?:status|code)[= ]+[1-9]\d?\b)/i;
/** A keyword that reports no trouble: `error=nil`, "0 failed", a setting, part of a path or of a library's name. */
const HARMLESS =
  /\b(?:0|no|without) (?:errors?|fail\w*|warnings?)|(?:error|fail|exception|warning)\w*"?[=:] ?(?:null|nil|<nil>|none|false|0(?![\w.])|"")|timeout\w*"?[=:] ?["']?\d|failureThreshold|(?:error|fail)(?<=(?:\blib[a-z-]{0,9}|\/[\w.-]{1,60}\/[\w.-]{0,60})(?:error|fail))/gi;
/** Some structured logs give every line an empty error field. */
const EMPTY_FIELD = /"(?:error|exception)\w*": ?(?:null|""|false)|\berror=(?:null|nil|<nil>|"")(?!\S)/g;

/** In a listing, `/var/log/error.log` is a name like any other. */
const LISTED_FILE = /^[\w.@+~-]*\/[\w./@+~-]*:?$|^[-dlcbps](?:[-r][-w][-xsStT]){3}[.+@]? /;

const NAMES = "emerg|emergency|alert|crit|critical|fatal|panic|severe|err|error|warn|warning|notice|info|debug|trace";
/** The ways in which common formats state a level. The one that stands first in the line counts. */
const LEVEL = new RegExp(
  [
    String.raw`\b(?:[Ll]evel|lvl|[Ss]everity|levelname|LEVEL|PRIORITY)\\?"?[=:] ?\\?"?(\w+)`,
    String.raw`\b(${NAMES.toUpperCase()}|FTL|WRN|INF|DBG)\b(?![./-]\w)`,
    String.raw`[[<.:\t](${NAMES})(?:[\]>\t]| +[\w\]])`,
    "(?:^|, )(Error|Warning|Critical|Info)[ ,] ",
    String.raw`(?:^|\s)([IWEF])\d{4} \d\d:`,
    String.raw`(?:^|\d +)([VDIWEF])[ /]\S`,
    String.raw`^<(\d{1,3})>`,
    '"s":"([IWEF])"',
    String.raw`^\d+:[MSCX] [\w :.]{20,26} (#) `,
  ].join("|"),
);
const HTTP_STATUS =
  /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b.{0,600}? ([1-5]\d\d)(?: |$)|\b(?:status|status_?[cC]ode|response_code)"?[=:] ?"?([1-5]\d\d)\b/;

/** Where a line's first problem keyword starts, or -1. */
export function findKeyword(line: string): number {
  return line.search(KEYWORD);
}

export function httpStatusOf(line: string): number | undefined {
  const match = HTTP_STATUS.exec(line);
  return match ? Number(match[1] ?? match[2]) : undefined;
}

export function severityOf(line: string): Severity {
  if (LISTED_FILE.test(line)) return 0;
  const level = levelOf(line);
  if (level !== undefined && level >= 3) return level;
  const status = httpStatusOf(line) ?? 0;
  if (status >= 500) return 3;
  if (level === 2) return 2;
  if (!KEYWORD.test(line) || !KEYWORD.test(line.replace(EMPTY_FIELD, "")))
    return status >= 400 || HINT.test(line) ? 1 : 0;
  const telling = line.replace(HARMLESS, "");
  const keyword = KEYWORD.exec(telling)?.[0];
  if (keyword === undefined) return 1;
  if (level === 0 || (status > 0 && status < 400) || /warn|警告/i.test(keyword)) return 2;
  return FATAL.test(telling) ? 4 : 3;
}

function levelOf(line: string): Severity | undefined {
  const match = LEVEL.exec(line);
  const name = match?.slice(1).find(Boolean)?.toLowerCase();
  if (name === undefined) return undefined;
  if (/^\d+$/.test(name)) {
    const number = Number(name);
    // pino and bunyan count up in tens, and syslog down from 7.
    if (number >= 10 && !match?.[0].startsWith("<")) return number >= 60 ? 4 : number >= 50 ? 3 : number >= 40 ? 2 : 0;
    return ([4, 4, 4, 3, 2] as const)[number % 8] ?? 0;
  }
  if (/^(?:f|ftl|fatal|emerg\w*|alert|crit\w*|d?panic)$/.test(name)) return 4;
  if (/^(?:e|err\w*|severe)$/.test(name)) return 3;
  return /^(?:w|#|wrn|warn\w*)$/.test(name) ? 2 : 0;
}
