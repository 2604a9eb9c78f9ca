import { type Dialect, type Objection, readSql } from "../languages/sql.ts";
import { readMongo, readRedis } from "../languages/stores.ts";
import type { Call } from "../program/call.ts";
import {
  all,
  any,
  appends,
  contacts,
  critical,
  endless,
  harmless,
  has,
  high,
  login,
  obeys,
  probes,
  reads,
  runs,
  safe,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { isUnknown, NAME, UNKNOWN, WORDS } from "../value.ts";

function object(call: Call, objection: Objection | undefined): void {
  if (objection?.revealsCredentials) call.reveals(objection.reason);
  else if (objection) call.note("high", objection.reason);
}

/** Judges the statements given as arguments, or else those in its input. */
function runSql(call: Call, given: string[], dialect: Dialect): void {
  for (const sql of given.length > 0 ? given : [call.stdin ?? UNKNOWN]) {
    object(call, readSql(sql, dialect));
    const shellCommand = /^\s*(?:\\!|system )(.*)/m.exec(sql)?.[1];
    if (shellCommand !== undefined) call.runScript(shellCommand);
  }
}

function connects(scheme: string): Rule {
  return (call, operands) => {
    login(call, operands);
    contacts(scheme)(
      call,
      operands.filter((word) => word.includes("://")),
    );
  };
}

const psql: Rule = (call, operands) => {
  connects("postgres")(call, [...operands, ...call.values("-d", "--dbname")]);
  const files = call.values("-f", "--file");
  if (files.some((file) => file !== "-")) high("runs the SQL in {}")(call, files);
  if (call.values("-v", "--set", "--variable").some((text) => /[;\\(]/.test(text) || /=.*\s/.test(text)))
    call.note("high", "sets a variable that can hold SQL");
  runSql(
    call,
    [...call.values("-c", "--command"), ...(files.includes("-") ? [call.stdin ?? UNKNOWN] : [])],
    "postgres",
  );
};

const SQLITE_READS =
  /^\.(tables|schema|fullschema|indexes|indices|databases|dbinfo|headers?|mode|width|timer|timeout|show|stats|dump|quit|exit)\b/;

const sqlite: Rule = (call, [database = "", ...statements]) => {
  reads(call, [database.replace(/^file:|\?.*/g, "")]);
  const lines = [...call.values("-cmd"), ...(statements.length > 0 ? statements : [call.stdin ?? UNKNOWN])].flatMap(
    (text) => text.split("\n"),
  );
  for (const line of lines.filter((each) => each[0] === "." && !SQLITE_READS.test(each))) {
    high("runs the client's command {}")(call, [line]);
    if (/^\.(shell|system) /.test(line)) call.runScript(line.replace(/^\S+/, ""));
  }
  runSql(call, [lines.filter((line) => line[0] !== ".").join("\n")], "sqlite");
  for (const statement of statements.filter((each) => each[0] !== ".")) runSql(call, [statement], "sqlite");
};

const redis: Rule = (call, words) => {
  const lines =
    words.length > 0
      ? [words]
      : (call.stdin ?? UNKNOWN)
          .trim()
          .split("\n")
          .map((line) => line.trim().split(/\s+/));
  for (const line of lines) object(call, readRedis(line));
  if (call.value("-r") === "-1" || /^monitor$/i.test(words[0] ?? "")) call.neverEnds();
};

const mongo: Rule = (call, operands) => {
  connects("mongodb")(call, operands);
  if (operands.length > 1 || operands.some((word) => word.endsWith(".js")))
    high("runs the JavaScript in {}")(call, operands.slice(-1));
  const given = call.values("--eval");
  for (const code of given.length > 0 ? given : [call.stdin ?? UNKNOWN]) object(call, readMongo(code));
};

const etcdDelete: Rule = (call, [key = ""]) => {
  const isWhole = call.has("--prefix", "--from-key") && /^(\/|\/registry\/?|\0|)$/.test(key);
  (isWhole ? critical("deletes every key in etcd, and with it the cluster's state") : high("deletes {} from etcd"))(
    call,
    [key],
  );
};

/** Kafka's tools name their action in a flag. */
function kafka(readers: string): Spec {
  const changes =
    "--create --delete --alter --add --remove --execute --delete-offsets --add-config --delete-config --cancel --verify";
  return {
    options: `${readers} --topic= --group= --command-config= --entity-type= --entity-name=`,
    flags: {
      [changes]: high("changes topics, offsets or settings in Kafka"),
      "--bootstrap-server= --zookeeper=": contacts("kafka"),
    },
    does: when(has(readers), harmless, high("is not one of Kafka's listing commands")),
  };
}

export const databases: Family = {
  psql: () => ({
    options:
      "-c= -d= -U= -p= -f= -v= -F= -R= -P= -T= -A -t -q -x -X -w -W -a -e -E -b -n -H -z -0 -1 --command= --dbname= --username= --port= --file= --set= --variable= --csv --no-align --tuples-only --quiet --expanded --no-psqlrc --no-password --pset= --field-separator= --single-transaction --echo-all --echo-queries --echo-errors --echo-hidden --html --password --record-separator=",
    flags: {
      "-h= --host=": contacts("postgres"),
      "-o= --output=": when(any(/^\|/), runs, writes),
      "-L= --log-file=": appends,
    },
    instead: { "-l --list -V": when(has("-c --command -f --file"), psql, harmless) },
    closed: true,
    guarded: false,
    does: (call, operands) => {
      psql(call, operands);
      if (call.args.some((word) => word.includes(WORDS)))
        call.note("high", "has words that are known only when it runs, and could be more SQL");
    },
  }),
  "mysql mariadb": () => ({
    options:
      "-e= -u= -P= -D= -S= -N -s -B -t -E -v -r -A -H -X -C -n -f --execute= --user= --port= --database= --socket= --batch --silent --skip-column-names --table --vertical --raw --protocol= --connect-timeout= --login-path= --ssl-mode= --ssl --ssl-ca= --default-character-set= --no-defaults --column-names --compress --force --html --xml --no-auto-rehash --safe-updates --show-warnings --skip-ssl --ssl-cert= --ssl-key= --unbuffered --verbose --wait",
    flags: {
      "-h= --host=": contacts("mysql"),
      "-p? --password?": login,
      "--defaults-file= --defaults-extra-file=": obeys,
    },
    instead: { "-V": harmless },
    closed: true,
    does: (call) => runSql(call, call.values("-e", "--execute"), "mysql"),
  }),
  "clickhouse-client cqlsh": () => ({
    options: "-q= -e= -u= -d= --query= --execute= --user= --port= --database= --format=",
    flags: { "-h= --host=": contacts("tcp"), "-p= --password=": login },
    closed: true,
    does: (call) => runSql(call, call.values("-q", "-e", "--query", "--execute"), "mysql"),
  }),
  sqlite3: () => ({
    style: "single",
    options:
      "-readonly -header -noheader -column -csv -json -line -list -table -box -markdown -batch -bail -safe -separator= -nullvalue= -cmd=",
    closed: true,
    does: sqlite,
  }),
  "mysqladmin mariadb-admin": () => ({
    options: "-u= -P= -S= -i= -c= -r -v -s --user= --port= --socket= --sleep= --count= --verbose --relative --silent",
    flags: {
      "-h= --host=": contacts("mysql"),
      "-p? --password?": login,
      "--defaults-file= --defaults-extra-file=": obeys,
    },
    closed: true,
    does: when(
      (_, verbs) =>
        verbs.every((verb) => /^(status|ping|proc(esslist)?|ext(ended-status)?|var(iables)?|version)$/.test(verb)),
      harmless,
      high("tells the database server to {}"),
    ),
  }),
  "pg_isready pg_lsclusters pg_controldata pg_config pg_waldump mysqlshow mongostat mongotop": () => safe,
  "pg_dump mysqldump mariadb-dump": () => ({
    options: "-s -d? --schema-only --no-data",
    flags: { "-f= -r= --file= --result-file=": writes },
    does: when(
      (call) =>
        call.name === "pg_dump"
          ? call.isOn("-s", "--schema-only")
          : call.isOn("-d", "--no-data") && !call.given.some(({ name }) => /^-F|flush|delete/.test(name)),
      harmless,
      high("copies all the data out of a database"),
    ),
  }),
  "pg_dumpall mongodump mongoexport pg_basebackup": () =>
    secret("copies all the data out of a database, with its accounts"),
  pg_restore: () => ({
    instead: { "-l --list": probes },
    flags: { "-f= --file=": writes },
    does: high("loads a dump into a database"),
  }),
  "dropdb dropuser": () => high("deletes {} from the database server"),
  "pg_ctl pg_ctlcluster": () =>
    when(
      (call) =>
        call.args.includes("status") && !/\b(stop|restart|start|reload|promote|kill)\b/.test(call.args.join(" ")),
      harmless,
      high("controls the database server ({})"),
    ),
  "patronictl pgbackrest repmgr": () => ({
    options: "-c= -f= --config-file= --stanza=",
    verbs: { "list topology history show-config version info": harmless, cluster: { verbs: { show: harmless } } },
  }),
  "redis-cli valkey-cli keydb-cli": () => ({
    style: "single",
    options:
      "-p= -n= -s= -r= -i= -d= -t= -c -e -2 -3 -user= -tls -cacert= -cert= -key= -sni= -insecure -raw -no-raw -csv -json -no-auth-warning -pattern= -count=",
    flags: {
      "-h=": contacts("redis"),
      "-u=": connects("redis"),
      "-a= -pass=": login,
      "-rdb=": all(high("copies all the data out of Redis"), writes),
    },
    instead: {
      "-scan -bigkeys -memkeys -hotkeys -keystats -intrinsic-latency=": (call) =>
        call.prints(call.has("-scan") ? UNKNOWN : NAME),
      "-stat -latency -latency-history -latency-dist": endless,
      "-cluster=": when(
        (call) => /^(info|check)$/.test(call.value("-cluster") ?? ""),
        harmless,
        high("changes a Redis cluster"),
      ),
    },
    stopAt: 1,
    guarded: false,
    does: redis,
  }),
  "mongosh mongo": () => ({
    options: "--eval= --quiet --port= -u= --username= --authenticationDatabase= --tls --tlsCAFile= --norc --json?",
    flags: { "--host=": contacts("mongodb"), "-p= --password=": login },
    closed: true,
    guarded: false,
    does: mongo,
  }),
  etcdctl: () => ({
    style: "exact",
    options:
      "-w= --write-out= --cacert= --cert= --key= --user= --command-timeout= --dial-timeout= --cluster --insecure-skip-tls-verify",
    flags: { "--endpoints=": contacts("https") },
    verbs: {
      version: harmless,
      "endpoint member alarm lease user role auth": { verbs: { "list status health hashkv": harmless } },
      "get watch": when(
        (call, [key = ""]) =>
          call.isOn("--keys-only", "--count-only") ||
          !(isUnknown(key) || /secret|passw|token/i.test(key) || "/registry/secrets".startsWith(key)),
        harmless,
        secret("prints values from etcd, where Secrets are kept"),
      ),
      snapshot: { verbs: { status: harmless, save: secret("copies all of etcd, with its Secrets") } },
      del: etcdDelete,
    },
  }),
  "kafka-topics kafka-consumer-groups kafka-configs kafka-acls kafka-log-dirs": () =>
    kafka("--list --describe --dry-run"),
  "kafka-broker-api-versions kafka-get-offsets kafka-dump-log": () => safe,
  "kafka-metadata-quorum": () => ({ options: "--bootstrap-server= --command-config=", verbs: { describe: harmless } }),
  "kafka-console-consumer": () => ({
    options: "--max-messages= --timeout-ms=",
    flags: {
      "--group= --consumer-property= --consumer.config=": high("may join a consumer group, and move its offsets"),
    },
    does: when(has("--max-messages --timeout-ms"), harmless, endless),
  }),
  "kcat kafkacat": () => ({
    options: "-b= -t= -o= -c= -p= -f= -e -q -J",
    instead: { "-L -Q -C": harmless },
    closed: true,
    does: high("may send messages to Kafka"),
  }),
  "rabbitmqctl rabbitmq-diagnostics rabbitmq-plugins rabbitmq-queues": () => ({
    options: "-n= -p= -q -s --node= --vhost= --quiet --silent --formatter=",
    verbs: {
      "list list_* status cluster_status ping version check_* alarms memory_breakdown listeners quorum_status":
        harmless,
      "environment report export_definitions": secret("prints the broker's settings, with credentials"),
    },
  }),
  nodetool: () => ({
    options: "-h= -p= -u=",
    verbs: {
      "status info ring version describecluster describering gossipinfo *stats *histograms compactionhistory listsnapshots get* status*":
        harmless,
    },
  }),
};
