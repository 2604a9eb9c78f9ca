// Service managers, logs, web servers and the JVM.
import {
  are,
  endless,
  harmless,
  has,
  high,
  medium,
  obeys,
  probes,
  samples,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { isLiteral, NUMBER, SETTINGS } from "../value.ts";

const otherHost: Rule = (call, [host = ""]) => call.reaches("host", isLiteral(host) ? host.replace(/^.*@/, "") : null);

const show: Rule = (call) => {
  const properties = call.values("-p", "-P", "--property").join();
  if (/Environment\b|Credential/.test(properties))
    call.reveals("prints a service's environment, which often holds credentials");
  call.prints(properties === "MainPID" && call.has("--value", "-P") ? NUMBER : SETTINGS);
};

const SERVICE_VERBS = {
  "restart try-restart reload-or-restart try-reload-or-restart condrestart force-reload":
    high("restarts the service {}"),
  "stop kill freeze": high("stops the service {}"),
  start: high("starts the service {}"),
  reload: high("makes the service {} load its configuration again"),
};

function settings(what: string, readers = ""): Spec {
  return {
    options: "--no-pager --static --pretty --transient -a --all -p= --property= --value --no-legend",
    does: harmless,
    verbs: { [`status show show-* list list-* *-status ${readers}`]: harmless, "set-*": high(`changes ${what}`) },
  };
}

const JCMD_READS =
  /^(help|Thread\.print|GC\.(heap_info|class_histogram|finalizer_info)|VM\.(version|uptime|flags|command_line|info|metaspace|native_memory|classloader_stats|classloaders|dynlibs|stringtable|symboltable)|Compiler\.(codecache|queue)|JFR\.check|PerfCounter\.print)$/;

const jcmd: Rule = (call, [, command = "help", ...rest]) => {
  if (/^VM\.(system_properties|info)$/.test(command))
    call.reveals("prints the JVM's properties, which may hold credentials");
  else if (command === "GC.heap_dump")
    secret("pauses the JVM and writes its memory, with any credentials, to {}")(call, rest);
  else if (!JCMD_READS.test(command) || rest.some((word) => /\n|shutdown/.test(word)))
    high("sends {} to a running JVM")(call, [command]);
};

export const services: Family = {
  systemctl: () => ({
    options: `-t= -p= -P= -n= -o= -s= -M= -a -l -q -r -f --type= --state= --property= --lines= --output= --signal= --machine= --all --full --quiet --failed --user --system
      --no-pager --no-legend --legend= --plain --value --now --no-block --no-ask-password --reverse --force`,
    flags: { "-H= --host=": otherHost },
    guarded: false,
    does: harmless,
    verbs: {
      "show-environment": secret("prints the environment of every service"),
      "status cat help get-default is-* list-*": harmless,
      show,
      ...SERVICE_VERBS,
      "enable disable mask unmask reenable preset": high("changes whether {} starts at boot"),
      "daemon-reload daemon-reexec": high("makes systemd load every unit file again"),
      "reset-failed": medium("clears the failed state of units"),
      "reboot poweroff halt kexec suspend hibernate rescue emergency isolate soft-reboot": high(
        "shuts down, restarts or isolates the machine",
      ),
    },
  }),
  "service rc-service invoke-rc.d": () => ({
    instead: { "--status-all": harmless },
    subjects: 1,
    verbs: {
      ...SERVICE_VERBS,
      "status configtest": when(are(/^\w[\w@.-]*$|^[\ufdd2\ufdd8]$/), harmless, high("runs the script {}")),
    },
  }),
  journalctl: () => ({
    options:
      "-u= -p= -o= -t= -g= -S= -U= -D= -F= -M= -c= --unit= --user-unit= --priority= --output= --identifier= --grep= --since= --until= --directory= --file= --cursor= --after-cursor= --output-fields= --user --system --verify --list-boots",
    flags: {
      "-f --follow": endless,
      "--vacuum-size= --vacuum-time= --vacuum-files=": high("deletes old logs"),
      "--rotate --flush --sync --relinquish-var --smart-relinquish-var --setup-keys --update-catalog":
        high("changes the journal's files"),
      "--cursor-file=": writes,
    },
    does: harmless,
  }),
  hostnamectl: () => ({
    ...settings("the host name"),
    otherwise: when(are(/^(hostname|chassis|location|deployment|icon-name)$/), harmless, high("changes the host name")),
  }),
  timedatectl: () => settings("the clock or the time zone"),
  localectl: () => settings("the locale"),
  loginctl: () => settings("sessions"),
  networkctl: () => settings("the network", "lldp label"),
  coredumpctl: () => ({ options: "--no-pager -1 -r --since=", does: harmless, verbs: { "list info": harmless } }),
  "systemd-analyze": () => ({
    options: "--no-pager --user",
    does: harmless,
    verbs: {
      "time blame critical-chain plot dot verify security calendar timestamp timespan cat-config unit-paths": harmless,
    },
  }),
  supervisorctl: () => ({
    options: "-c= -s=",
    verbs: {
      "status avail pid version": harmless,
      "tail maintail": when(has("-f"), endless, harmless),
      ...SERVICE_VERBS,
    },
  }),
  pm2: () => ({
    verbs: {
      "list ls l status describe show info": harmless,
      logs: when(has("--nostream"), harmless, endless),
      "env jlist prettylist": secret("prints the processes' environment"),
      ...SERVICE_VERBS,
    },
  }),
  "monit sv": () => ({ verbs: { "status summary": harmless, ...SERVICE_VERBS } }),
  logrotate: () => ({
    options: "-f -v -s=",
    instead: { "-d --debug": probes },
    does: high("rotates logs, deletes old ones and runs their scripts"),
  }),
  "nginx openresty": () => ({
    options: "-q",
    flags: { "-c=": obeys, "-s=": high("tells nginx to {}") },
    instead: { "-t -T -v -V -h": harmless },
    closed: true,
    does: when(has("-s"), harmless, high("starts nginx")),
  }),
  "apachectl apache2ctl httpd apache2": () => ({
    options: "-D=",
    flags: { "-f=": obeys, "-k=": high("tells Apache to {}") },
    instead: { "-t -S -M -v -V -l -L": when((_, verbs) => verbs.length === 0, harmless, high("tells Apache to {}")) },
    closed: true,
    does: when(are(/^(configtest|status|fullstatus)$/), harmless, high("starts, stops or reloads Apache")),
  }),
  haproxy: () => ({
    style: "single",
    options: "-V -q -W",
    flags: { "-f=": obeys },
    instead: { "-c -v -vv": harmless },
    closed: true,
    does: high("starts HAProxy"),
  }),
  sshd: () => ({
    options: "-C=",
    flags: { "-f=": obeys },
    instead: { "-t -T -V": harmless },
    closed: true,
    does: high("starts an SSH server"),
  }),
  caddy: () => ({ style: "exact", verbs: { "version validate list-modules": harmless } }),
  "named-checkconf named-checkzone unbound-checkconf varnishstat mailq qshape": () =>
    when(has("-p -o"), high("prints or writes the whole configuration"), probes),
  postqueue: () => ({ options: "-p -j", closed: true, does: harmless }),
  postconf: () => ({
    options: "-n -d -h -x -f -m -M",
    closed: true,
    does: when(are(/=/), high("changes Postfix's settings"), harmless),
  }),
  "fail2ban-client": () => ({ verbs: { "status ping version get banned": harmless } }),
  certbot: () => ({ verbs: { certificates: harmless } }),
  promtool: () => ({ style: "exact", verbs: { "check query test": harmless } }),
  amtool: () => ({
    style: "exact",
    verbs: { "check-config": harmless, "alert silence": { does: harmless, verbs: { query: harmless } } },
  }),
  "jps jstack": () => ({ options: "-l -v -m -q -e -V", closed: true, guarded: false, does: harmless }),
  jstat: () => ({
    style: "single",
    always: when(
      (call) => call.args.some((word) => word.startsWith("-J")),
      high("passes options to its own JVM"),
      harmless,
    ),
    does: (call, [, ...rest]) =>
      samples(
        call,
        rest.map((word) => word.replace(/m?s$/, "")),
      ),
  }),
  jcmd: () => ({
    flags: { "-f= -J?": high("runs commands from a file, or passes options to its own JVM") },
    guarded: false,
    does: jcmd,
  }),
  jmap: () =>
    when(
      (call) => /^-(histo|heap|clstats|finalizerinfo) [^-\s]+$/.test(call.args.join(" ")),
      harmless,
      high("pauses a JVM, and may write its memory to a file"),
    ),
  jinfo: () =>
    when(
      (call) => /^(-flags|-flag \w+) [^-\s]+$/.test(call.args.join(" ")),
      harmless,
      secret("changes a JVM's flags, or prints properties that may hold credentials"),
    ),
  "java go rustc gcc": () =>
    when(
      (call) => /^-?version$/.test(call.args.join(" ")),
      harmless,
      high("builds or runs a program, which can do anything"),
    ),
  keytool: () => ({
    style: "single",
    options: "-v -rfc -cacerts -keystore= -storepass= -storetype= -alias= -file= -sslserver=",
    instead: { "-list -printcert": harmless },
    closed: true,
    does: high("changes or exports from a key store"),
  }),
};
