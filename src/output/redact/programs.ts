import { isSecretValue } from "./names.ts";
import { before, groupOf, matchAt, patternRule, type Rule } from "./rule.ts";

const ARGUMENT = String.raw`(?!["'][,\]])["']?((?<=')[^'\n]+|(?<=")[^"\n]+|[^\s"'-][^\s"']*)`;
/** What parts two arguments, on a command line or in a JSON list. */
const GAP = '(?: |", ?")';

/** A program's own way of taking a password, after any other arguments. */
function flagRule(programs: string, flag: string, value: string = ARGUMENT): Rule {
  const names = programs.replaceAll(" ", "|");
  const lead = String.raw`(?:${names})\w{0,20}(?=${GAP})[^\n|;&]{0,300}?${GAP}${flag.replace(/ $/, GAP)}`;
  return patternRule(programs, new RegExp(lead + value, "y"), isSecretValue);
}

/** A password that directly follows these words. */
function phraseRule(triggers: string | string[], phrase: string): Rule {
  return patternRule(triggers, new RegExp(phrase + ARGUMENT, "y"), isSecretValue);
}

/** For the forms in which the secret comes first. `leading` ends at the trigger, and its group is the secret. */
function trailingRule(triggers: string, trigger: RegExp, leading: RegExp): Rule {
  return {
    triggers: triggers.split(" "),
    inspect({ text, at, mark }) {
      if (!matchAt(trigger, text, at)) return;
      const lead = before(text, at);
      const [from, to] = groupOf(leading.exec(lead));
      if (isSecretValue(lead.slice(from, to))) mark(at - lead.length + from, at - lead.length + to);
    },
  };
}

/** Passwords that only their place gives away: in a program's arguments, its files or its messages. */
export function programRules(): Rule[] {
  const curlUser = "(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])";
  return [
    // Not a container's published port.
    flagRule("mysql mariadb", String.raw`-p(?![\d.]{1,15}:\d)`),
    phraseRule("sshpass", "sshpass -p ?"),
    flagRule("login mongo", "-p "),
    flagRule("redis-cli valkey-cli", "-a "),
    flagRule("ldap", "-w "),
    flagRule("sqlcmd ipmitool mosquitto_", "-P ?"),
    flagRule("curl", curlUser, String.raw`["']?[^\s:"']*:((?<='[^\s:"']*:)[^'\n]+|(?<="[^\s:"']*:)[^"\n]+|[^\s"']+)`),
    flagRule("smbclient rpcclient", String.raw`-U ?["']?[^\s%]{1,99}%`),
    flagRule("htpasswd", String.raw`-\w{0,4}b\w{0,4} (?:[^\s|;&]{1,200} ){1,2}(?=[^\s|;&]{1,200}(?:\s*[\n|;&]|$))`),
    flagRule("rabbitmqctl", String.raw`(?:add_user|change_password|authenticate_user) \S{1,99} `),
    phraseRule("unseal", "(?<=operator )unseal "),
    phraseRule("--from-literal", String.raw`--from-literal(?<=\bsecret .{0,300})[= ]["']?[\w.-]{1,253}=`),
    phraseRule(["stats auth"], String.raw`stats auth [^\s:]{1,99}:`),
    phraseRule("auth-pass", String.raw`(?<=sentinel )auth-pass \S{1,99} `),
    phraseRule("community", String.raw`(?<=\br[ow]|snmp-server )community6? +`),
    phraseRule('"auth"', String.raw`(?<=\] )"(?:AUTH|auth)" (?:"[^"\n]{1,99}" )?`),
    phraseRule("generated", String.raw`(?<=password is )generated for \S{1,99}: `),
    patternRule("unseal recovery", /(?:Unseal|Recovery) Key \d+: (\S+)/y),
    patternRule("neo4j_auth", /NEO4J_AUTH[=:] ?["']?\w{1,99}\/([^\s"']+)/y, isSecretValue),
    patternRule("identified", /identified (?:with \w+ )?by ["']([^"'\n]+)/iy, isSecretValue),
    patternRule(
      "sqlplus expdp impdp oracle:",
      /(?:oracle:(?:thin|oci):|(?:sqlplus|expdp|impdp) (?:-\w ){0,3})\w{1,99}\/([^\s@]+)/y,
      isSecretValue,
    ),
    // A Redis ACL, and a line of .pgpass.
    patternRule(["on >"], /(?<=(?:user|SETUSER) \S{1,99} )on >(\S+)/y),
    patternRule(
      ":5432: :5433: :6432: :*:",
      /(?<=(?:^|\s)[\w.*/-]{1,253}):(?:\d+|\*):[\w*-]{1,63}:[\w*@.-]{1,63}:(\S+)/y,
      isSecretValue,
    ),
    trailingRule("@tcp( @unix(", /@/y, /\w:([^\s"']+)$/d),
    trailingRule(
      "--password-stdin chpasswd sudo",
      /--password-stdin|chpasswd|sudo -S/y,
      /\becho (?:-n )?(?:'([^']+)'|"([^"]+)"|([^\s|]+)) ?\|[^|;&]*$/d,
    ),
  ];
}
