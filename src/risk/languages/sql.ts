import { brief, isUnknown, namesSecret } from "../value.ts";

export type Dialect = "postgres" | "mysql" | "sqlite";

/** Why some SQL is more than a read. */
export interface Objection {
  reason: string;
  revealsCredentials?: boolean;
}

const words = (list: string): RegExp => new RegExp(`^(${list.trim().split(/\s+/).join("|")})$`);

const PIECE = /--[^\n]*|\/\*.*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\\[^\n]*|[\w$\ufdd7\ufdd8]+|\S/gs;
const MYSQL_PIECE =
  /--\s[^\n]*|#[^\n]*|\/\*.*?\*\/|'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|`[^`]*`|\\.|[\w$\ufdd7\ufdd8]+|\S/gs;
const READS = words(
  "select show explain describe desc with values table use status begin start commit rollback end help exists \\(",
);
const WRITES = words(
  "insert update delete merge into truncate drop alter create grant call outfile dumpfile execute refresh",
);
const SESSION =
  /^set (local |session )?(statement_timeout|lock_timeout|search_path|time ?zone|names|transaction read only|max_execution_time)\b/;
const PRAGMA =
  /^pragma (\w+ \. )?((table_x?info|table_list|index_\w+|foreign_key_\w+|(integrity|quick)_check)( \(.*\))?|database_list|page_(count|size)|freelist_count|journal_mode|user_version|schema_version|compile_options|encoding|synchronous|auto_vacuum|cache_size|busy_timeout|foreign_keys)$/;
const SECRET_TABLES = words(
  "pg_shadow pg_authid pg_user_mappings? pg_subscription authentication_string rolpassword global_priv primary_conninfo",
);
/** Keywords that a bracket may follow, and functions that only compute. Any other function could do anything. */
const PURE = words(`
  select from where and or not in on as by join using over filter exists any all some values when then else case between like ilike is union except
  intersect having distinct limit offset with lateral group within array row interval explain analyze materialized partition rollup cube sets index of zone
  count sum avg min max total stddev\\w* var\\w+ percentile_\\w+ mode bool_\\w+ \\w+_agg group_concat rank dense_rank row_number lag lead ntile (first|last)_value
  coalesce nullif ifnull if iif isnull greatest least cast convert numeric decimal char character timestamptz? round floor ceil(ing)? abs trunc mod pow(er)? sqrt ln log rand(om)?
  (char_|octet_)?length lower upper left right [lrb]?trim [lr]pad substr(ing)?(_index)? replace concat(_ws)? position strpos instr locate split_part regexp_\\w+ format\\w* printf md5 hex quote\\w* typeof
  now age extract date\\w* time timestamp(diff|add)? timediff time_to_sec sec_to_time to_\\w+ from_unixtime unix_timestamp unixepoch strftime julianday cur(date|time) utc_\\w+ year month week day hour minute make_\\w+ justify_\\w+ \\w+_timestamp
  jsonb?_\\w+ array_\\w+ unnest cardinality generate_series row_to_json version database schema user current_\\w+ inet_\\w+ host connection_id has_\\w+_privilege \\w+_description txid_current_snapshot mxid_age pragma_table_info
  pg_\\w*size\\w* pg_get_\\w+ pg_is_\\w+ pg_last_\\w+ pg_current_(wal_\\w+|logfile) pg_(wal_lsn|xlog_location)_diff pg_walfile_name pg_blocking_pids pg_backend_pid pg_postmaster_start_time pg_conf_load_time pg_stat_get_\\w+ pg_ls_waldir pg_relation_filepath pg_typeof pg_encoding_to_char pg_control_\\w+
  uniq\\w* quantile\\w* (count|sum)if to(date\\w*|startof\\w+|string) today`);
const PSQL_READS =
  /^\\(d[A-Za-z]*\+?|l(ist)?\+?|x|a|t|z|q|s[fv]\+?|timing|conninfo|pset|echo|c(onnect)?|gx?(?=\s*$))(\s[^\\`|]*)?$/;

function judgeStatement(tokens: string[], dialect: Dialect): Objection | undefined {
  const text = tokens.join(" ");
  const [first = ""] = tokens;
  if (
    (SESSION.test(text) && !/\(|, \S+ (\. )?.*=/.test(text)) ||
    PRAGMA.test(text) ||
    /^check(sum)? table [\w .,`]+$/.test(text)
  )
    return undefined;
  if (
    !READS.test(first) ||
    (first === "start" && tokens[1] !== "transaction") ||
    /^(commit|rollback) prepared/.test(text)
  ) {
    return {
      reason: `runs the SQL statement ${brief(text.toUpperCase().split(" ", 2).join(" "), ...tokens.slice(2))}`,
    };
  }
  const names = tokens.map((token) => token.replace(/^["`]|["`]$/g, ""));
  const isSecret = (name: string): boolean =>
    SECRET_TABLES.test(name) ||
    (first !== "show" &&
      /^\w+$/.test(name) &&
      /passw(or)?d(_hash)?$|secret$|api_key$|token$/.test(name) &&
      namesSecret(name));
  const column = names.find((name, index) => isSecret(name) && !(dialect === "mysql" && tokens[index]?.[0] === '"'));
  if (column !== undefined || /\* from mysql \. user\b|^show create user/.test(names.join(" "))) {
    return { reason: `reads ${column ?? "the accounts"}, which may hold credentials`, revealsCredentials: true };
  }
  if (first === "show" || (first === "explain" && !/\banaly[sz]e\b/.test(text))) return undefined;
  const write = tokens.find(
    (token, index) => WRITES.test(token) && tokens[index + 1] !== "(" && tokens[index - 1] !== ".",
  );
  if (write !== undefined) return { reason: `has ${write.toUpperCase()} in its SQL, which changes or locks data` };
  const called = names.find(
    (name, index) =>
      tokens[index + 1] === "(" &&
      /^[a-z_]/.test(name) &&
      !PURE.test(name) &&
      !/^(as|with|recursive|\))$/.test(tokens[index - 1] ?? ""),
  );
  return called === undefined
    ? undefined
    : { reason: `calls the SQL function ${brief(called)}, which is not known to only read` };
}

/** Reads SQL statements, with the client's own backslash commands among them. */
export function readSql(sql: string, dialect: Dialect): Objection | undefined {
  if (isUnknown(sql)) return { reason: "runs SQL that is not known until it runs" };
  // Servers and their settings differ on where these end.
  if (/\\['"]|\$\w*\$|\/\*(M?!|[^*]*\/\*)|\r(?!\n)/.test(sql) || sql.split("/*").length > 100)
    return { reason: "has SQL whose quoting or comments could hide a statement" };
  const statements: string[][] = [[]];
  for (const [piece] of sql.matchAll(dialect === "mysql" ? MYSQL_PIECE : PIECE)) {
    if (piece[0] === "\\" && !(dialect === "mysql" ? /^\\[Ggs]$/ : PSQL_READS).test(piece.trim()))
      return { reason: `runs the client's command ${brief(piece)}` };
    if (/^['"`]$/.test(piece)) return { reason: "has SQL with an open quote" };
    if (piece === ";" || /^\\[gG]/.test(piece)) statements.push([]);
    else if (!/^(--|\/\*|\\)/.test(piece) && !(dialect === "mysql" && piece[0] === "#"))
      statements.at(-1)?.push(piece.toLowerCase());
  }
  if (dialect === "mysql" && /^\s*(system|source|tee|pager|delimiter)\b/im.test(sql))
    return { reason: "runs a command of the client" };
  const objections = statements.filter((tokens) => tokens.length > 0).map((tokens) => judgeStatement(tokens, dialect));
  return objections.find((each) => each?.revealsCredentials) ?? objections.find(Boolean);
}
