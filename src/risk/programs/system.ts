// Processes, the kernel, hardware, clocks and users.
import {
  all,
  are,
  contacts,
  critical,
  endless,
  harmless,
  has,
  high,
  low,
  moreThan,
  printsNames,
  printsNumbers,
  reads,
  safe,
  samples,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { isUnknown, NAME, NUMBER, namesSecret, UNKNOWN } from "../value.ts";
import { dumpsVariables } from "./builtins.ts";

const ps: Rule = (call, operands) => {
  if (
    operands.some((word) => /^[auxwfhjlrSTvc]*e[auxwfhjlrSTvc]*$/.test(word)) ||
    call.has("-E") ||
    call.values("-o", "--format").some((list) => /environ/.test(list))
  ) {
    call.reveals("prints the environment of processes, which often holds credentials");
  }
  if (/^(p?pid|rss|etimes|nlwp)=$/.test(call.values("-o").join(" "))) call.prints(NUMBER);
};

const kill: Rule = (call) => {
  const { args } = call;
  const line = args.join(" ");
  if (/^(-l|-L|--list|--table)( \w+)*$/.test(line) || /^(-0|-s 0|-n 0)( [\w%\ufdd0-\ufdd8]+)+$/.test(line))
    call.note("safe", "sends no signal");
  else if (args.length > 1 && args.at(-1) === "-1") critical("kills every process that it may")(call, []);
  else
    high("sends a signal to the process {}")(
      call,
      args.filter((word) => word[0] !== "-"),
    );
};

const date: Rule = (call, operands) => {
  const [format = ""] = operands;
  if (operands.some((word) => word[0] !== "+") && !call.has("-j")) call.note("high", "sets the system clock");
  if (/^\+(%-?\d?[sNYmdHMSjuy])+$/.test(format)) call.prints(NUMBER);
  else if (/^\+(%[sNYmdHMSFTzZb]|\w)(%[sNYmdHMSFTzZb]|[\w:.-])*$/.test(format) || call.has("-I", "--iso-8601"))
    call.prints(NAME);
};

const sysctl: Rule = (call, names) => {
  if (names.some((name) => name.includes("="))) high("changes the kernel setting {}")(call, names);
  call.prints(call.has("-n") && names.every((name) => /^(vm|fs|net)\./.test(name)) ? NUMBER : UNKNOWN);
};

const getent: Rule = when(
  (_, [database = ""]) =>
    !/^(a?hosts(v[46])?|passwd|group|services|protocols|networks|netgroup|aliases|ethers|rpc|initgroups)$/.test(
      database,
    ),
  secret("prints password hashes"),
  (call, [database = "", ...names]) => {
    if (database.includes("hosts")) contacts("dns")(call, names);
  },
);

export const system: Family = {
  "uptime w who users last lastb pstree pmap pwdx lscpu lsmem lspci lsusb lsmod modinfo lshw lsscsi lsns lslocks lsipc lslogins lsb_release ipcs locale getconf hostid runlevel systemd-detect-virt systemd-cgls numastat getenforce sestatus getsebool aa-status apparmor_status lstopo pinky":
    () => harmless,
  "uname arch whoami id groups logname": () =>
    when(
      (call) => call.args.length < 2 && !call.has("-a", "-v") && (call.name !== "id" || call.has("-u", "-g")),
      printsNames,
      harmless,
    ),
  lsof: () => when(has("-t"), printsNumbers, when(has("-r"), endless, harmless)),
  ps: () => ({
    options: "-o= -O= -p= -u= -U= -g= -G= -C= -t= -q= -s= --format= --sort= --pid= --ppid= --user=",
    does: ps,
  }),
  "pgrep pidof": () => when(has("-l -a --list-name --list-full"), harmless, printsNumbers),
  top: () => when(has("-n -l --iterations"), harmless, endless),
  "htop atop btop iftop nethogs glances": () => ({ flags: { "-w=": writes }, does: endless }),
  "iotop systemd-cgtop slabtop": () => when(has("-n -o -1 --iter --iterations --once"), harmless, endless),
  "vmstat iostat mpstat pidstat nfsiostat cifsiostat dstat ifstat": () => ({
    options: "-p= -P= -C= -S=",
    flags: { "-e": when((call) => call.name === "pidstat", high("runs a program"), harmless), "--output=": writes },
    guarded: false,
    does: samples,
  }),
  free: () => when((call) => call.has("-s", "--seconds") && !call.has("-c", "--count"), endless, harmless),
  "sar sadf": () => ({
    options: "-f= -s= -e= -n= -P= -i=",
    flags: { "-o": high("writes its samples to a file") },
    does: samples,
  }),
  fuser: () => ({
    options: "-n=",
    flags: { "-k --kill": high("kills the processes that use a file or port") },
    does: harmless,
  }),
  kill: () => kill,
  "pkill killall skill": () =>
    when(
      (call) => /^(-0|-l|--signal[= ]0)( -[fx])?( [^-]\S*)?$/.test(call.args.join(" ")),
      harmless,
      high("kills the processes that match {}"),
    ),
  killall5: () => critical("kills every process"),
  "renice prlimit": () =>
    when(
      (call) => call.name === "prlimit" && /^(--pid[= ]|-p ?)[\d\ufdd7]+( --\w+)*$/.test(call.args.join(" ")),
      harmless,
      high("changes a process's priority or limits"),
    ),
  "reboot poweroff halt shutdown init telinit kexec": () =>
    when((call) => call.args.join() === "--show", harmless, high("shuts down or restarts the machine")),
  date: () => ({
    options: "-d= -r= -I? --date= --reference= --iso-8601? --rfc-3339= -v=",
    flags: { "-s= --set=": high("sets the system clock"), "-f= --file=": reads },
    does: date,
  }),
  hwclock: () => ({ options: "-r -u -l -v --show --get --utc --localtime --verbose", closed: true, does: harmless }),
  chronyc: () => ({
    options: "-n -N -c -a -4 -6 -h=",
    verbs: {
      "tracking sources sourcestats activity ntpdata clients serverstats authdata selectdata rtcdata": harmless,
    },
    closed: true,
    flags: { "-v": harmless },
  }),
  "ntpq ntpstat": () => ({
    options: "-p -n -w -4 -6",
    flags: { "-c=": when(are(/^(rv|peers|as|associations|sysinfo)$/), harmless, high("sends {} to the time server")) },
    closed: true,
    does: when((call) => call.stdin === undefined, harmless, high("runs commands from its input")),
  }),
  ntpdate: () => ({ instead: { "-q": harmless }, does: high("sets the system clock") }),
  "hostname domainname dnsdomainname": () => ({
    flags: { "-F= --file= -b --boot": high("changes the host name") },
    does: when(moreThan(0), high("changes the host name to {}"), printsNames),
  }),
  sysctl: () => ({
    options: "-r= --pattern=",
    flags: { "-w --write -p? -f? --load? --system": high("changes kernel settings") },
    does: sysctl,
  }),
  dmesg: () => ({
    options: "-l= -f= -s= --level= --facility= --since= --until= --color? --ctime",
    flags: {
      "-c -C --clear --read-clear": high("clears the kernel's log"),
      "-n= -D -E --console-level= --console-off --console-on": high("changes what the console logs"),
      "-w -W --follow --follow-new": endless,
      "-F= --file=": reads,
    },
    does: harmless,
  }),
  dmidecode: () => ({ options: "-t= -s= --type= --string= --dump", flags: { "--dump-bin=": writes }, does: harmless }),
  sensors: () => ({ flags: { "-s --set": high("changes the sensors' limits") }, does: harmless }),
  "modprobe rmmod insmod": () => ({
    instead: { "-n -c --dry-run --show-depends --showconfig": harmless },
    does: high("loads or unloads the kernel module {}"),
  }),
  udevadm: () => ({
    verbs: { info: when(has("-c --cleanup-db"), high("clears udev's database"), harmless), monitor: endless },
  }),
  "tuned-adm cpupower": () => ({ verbs: { "active list recommend verify frequency-info idle-info": harmless } }),
  ipmitool: () => ({
    options: "-I= -H= -U= -P=",
    does: when(
      are(
        /^(sensor|sdr|fru)( (list|elist|print|type .*))?$|^sel( (list|elist|info))?$|^(chassis( power)?|power) status$|^(mc info|lan print( \d)?)$/,
      ),
      harmless,
      high("controls the machine's hardware ({})"),
    ),
  }),
  "nvidia-smi": () => ({
    style: "single",
    options:
      "-q -L -x -u -B -i= -d= -c= -s= -o= -m -id= -query -display= -list-gpus -format= -query-gpu= -query-compute-apps= -query-accounted-apps= -query-retired-pages= -query-remapped-rows= -status",
    flags: { "-l -lms -loop -loop-ms": endless, "-f= -filename=": writes },
    closed: true,
    does: (call, [verb = ""]) => {
      const watches = /^[dp]mon$/.test(verb);
      if (watches && !call.has("-c")) call.neverEnds();
      if (!watches && (call.has("-c") || !/^(topo|nvlink|\d*)$/.test(verb)))
        call.note("high", "changes the GPU's settings");
    },
  }),
  perf: () => ({ verbs: { "list report": harmless } }),
  logger: () => ({
    options: "-t= -p= --tag= --priority=",
    flags: { "-f= --file=": reads, "-n= --server=": high("sends a message to {}") },
    does: low("adds a line to the system log"),
  }),
  printenv: () =>
    when(
      (_, names) => names.length === 0 || names.some((name) => namesSecret(name) || isUnknown(name)),
      dumpsVariables,
      harmless,
    ),
  getent: () => getent,
  "lastlog faillock faillog": () => ({
    options: "-u= -b= -t= -a --user= --before= --time=",
    closed: true,
    does: harmless,
  }),
  chage: () => ({ instead: { "-l --list": harmless }, does: high("changes when the password of {} expires") }),
  passwd: () => ({ instead: { "-S --status": harmless }, does: high("changes or locks the password of {}") }),
  "useradd adduser usermod groupadd groupmod gpasswd chpasswd chsh": () => high("creates or changes accounts ({})"),
  "userdel deluser groupdel": () => high("deletes the account {}"),
  visudo: () => ({ options: "-f= -s -q", instead: { "-c --check": harmless }, does: high("changes who may use sudo") }),
  crontab: () => ({
    options: "-u=",
    flags: { "-r": high("deletes every scheduled job of a user"), "-e": high("changes the scheduled jobs") },
    instead: { "-l": harmless },
    does: high("replaces or removes a user's scheduled jobs"),
  }),
  atq: () => safe,
  "at batch": () => ({
    instead: { "-l": harmless },
    does: all(
      high("schedules commands to run later"),
      (call) => call.stdin && call.runScript(call.stdin, { stdin: undefined }),
    ),
  }),
  "setenforce setsebool": () => high("changes what SELinux enforces"),
  auditctl: () => ({ options: "-l -s", closed: true, does: harmless }),
  "ausearch aureport": () => ({ flags: { "--checkpoint=": writes }, does: safe }),
  "update-alternatives alternatives": () => ({
    instead: { "--display --list --query --get-selections": harmless },
    does: high("changes which program a name runs"),
  }),
};
