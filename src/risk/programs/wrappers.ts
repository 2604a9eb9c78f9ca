import { OpsbeltError } from "../../core/errors.ts";
import type { Call, Nesting } from "../program/call.ts";
import {
  all,
  appends,
  creates,
  edits,
  endless,
  harmless,
  has,
  high,
  moreThan,
  on,
  secret,
  when,
  wraps,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { checkAssignment } from "../shell/environment.ts";
import { splitWords } from "../shell/split.ts";
import { isUnknown, WORD, WORDS } from "../value.ts";
import { dumpsVariables } from "./builtins.ts";
import { runInput } from "./shells.ts";

/** Runs `NAME=value... command`, as env and sudo take it. */
function wrapWithVariables(call: Call, words: string[], nesting: Nesting, bare: Rule): void {
  const found = words.findIndex((word) => !/^[^=\ufdd0-\ufdd4]+=/.test(word) || word.includes(WORDS));
  const start = found < 0 ? words.length : found;
  const { scope } = call.frame;
  const variables = words.slice(0, start).map((text): [string, string] => {
    const [name, value] = [text.slice(0, text.indexOf("=")), text.slice(text.indexOf("=") + 1)];
    checkAssignment(call.frame, { name, value, text, exported: true });
    scope.export(name);
    return [name, value];
  });
  if (start === words.length) bare(call, []);
  else scope.with(variables, () => call.wrap(words.slice(start), nesting));
}

const env: Rule = (call, operands) => {
  let words = operands[0] === "-" ? operands.slice(1) : operands;
  const joined = call.value("-S", "--split-string");
  if (joined !== undefined) {
    if (joined.includes("\\")) call.note("high", "splits its command by rules of its own");
    try {
      words = [...splitWords(joined), ...words];
    } catch (error) {
      if (!(error instanceof OpsbeltError)) throw error;
      call.note("high", "splits its command by rules of its own");
    }
  }
  wrapWithVariables(call, words, { cwd: call.value("-C", "--chdir") }, dumpsVariables);
};

const sudo: Rule = (call, words) => {
  const isLogin = call.has("-i", "--login");
  const cwd = call.value("-D", "--chdir") ?? (isLogin ? "~" : undefined);
  const viaShell = isLogin || call.has("-s", "--shell");
  // The shell that -i and -s start sees every character escaped but `$`.
  const given = viaShell ? words.map((word) => word.replace(/\$\w+/g, WORD)) : words;
  wrapWithVariables(call, given, { cwd }, viaShell ? runInput : harmless);
  if (viaShell && words.length === 1 && words[0]?.includes(" ")) call.runScript(words[0]);
};

const su: Rule = (call, operands) => {
  const script = call.value("-c", "--command", "--session-command");
  if (call.has("-u", "--user")) call.wrap(operands);
  else if (script !== undefined)
    call.wrapScript(script, { cwd: operands[0] === "-" || call.has("-l", "--login") ? "~" : undefined });
  else runInput(call, []);
  if (!call.has("-u", "--user") && operands.filter((word) => word !== "-").length > 1)
    call.note("high", "passes arguments to a shell");
};

/** Runs its operands from `start` on; with `pidFlags`, changes a running process instead. */
function tuner(options: string, pidFlags: string, start: number): Spec {
  const changes = (call: Call, operands: string[]): boolean =>
    operands.length > 1 || (call.name === "ionice" && call.has("-c", "-n", "--class", "--classdata"));
  return {
    options: `${options} ${pidFlags}`,
    stopAt: 1,
    does: when(
      has(pidFlags),
      when(changes, high("changes how a running process is scheduled"), harmless),
      on(start, undefined, wraps),
    ),
  };
}

/** A builtin that runs its operands in the same shell. */
const inPlace: Rule = (call, words) => call.wrap(words, { scope: call.frame.scope });

function elsewhere(start: number): Rule {
  return (call, operands) => {
    if (operands.length > start) call.wrap(operands.slice(start), { elsewhere: true });
    else runInput(call, []);
  };
}

export const wrappers: Family = {
  sudo: () => ({
    options: `-n -E -H -S -k -K -b -P -i -s -v -V -B -N -u= -g= -C= -D= -T= -U= -r= -t= --non-interactive --preserve-env? --set-home
      --stdin --login --shell --background --validate --reset-timestamp --user= --group= --chdir=`,
    flags: { "-p= --prompt= -A --askpass": high("changes how sudo asks for a password, which can expose it") },
    instead: { "-l --list": harmless, "-e --edit": edits },
    stopAt: 1,
    does: sudo,
  }),
  sudoedit: () => edits,
  "doas pkexec run0": () => ({ options: "-n -u= --user=", stopAt: 1, does: when(moreThan(0), wraps, runInput) }),
  "gosu su-exec": () => ({ stopAt: 1, does: on(1, undefined, wraps) }),
  "su runuser": () => ({
    options: "-l -m -p -P --login --pty --preserve-environment -c= --command= --session-command= -g= -G= -u= --user=",
    flags: {
      "-s= --shell=": when(
        (_, [shell = ""]) => /^\/(usr\/)?bin\/(ba|da)?sh$/.test(shell),
        harmless,
        high("runs {} as the shell"),
      ),
    },
    always: (call) => {
      const stray = call.given.some(({ flag }) => !flag);
      if (stray) call.note("high", "has options that may be meant for the command it runs");
    },
    does: su,
  }),
  env: () => ({
    options: "-i -0 -v -u= -C= -S= --ignore-environment --null --unset= --chdir= --split-string=",
    stopAt: 1,
    does: env,
  }),
  command: () => ({ options: "-p", instead: { "-v -V": harmless }, stopAt: 1, does: inPlace }),
  builtin: () => ({ stopAt: 1, does: inPlace }),
  exec: () => ({ options: "-c -l", stopAt: 1, does: wraps }),
  "nohup setsid unbuffer chronic busybox toybox caffeinate eatmydata": () => ({
    options: "-f -w --fork --wait --list",
    stopAt: 1,
    does: wraps,
  }),
  nice: () => ({ options: "-n= --adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9", stopAt: 1, does: wraps }),
  stdbuf: () => ({ options: "-i= -o= -e= --input= --output= --error=", stopAt: 1, does: wraps }),
  ionice: () => tuner("-c= -n= -t --class= --classdata= --ignore", "-p -P -u --pid", 0),
  taskset: () => tuner("-a -c --cpu-list --all-tasks", "-p --pid", 1),
  chrt: () => tuner("-a -b -f -i -o -r -m -v --batch --fifo --idle --other --rr --max", "-p --pid", 1),
  numactl: () => ({
    options: "-H -s --hardware --show -l -N= -m= -C= -i= --cpunodebind= --membind= --interleave= --physcpubind=",
    stopAt: 1,
    does: wraps,
  }),
  time: () => ({
    options: "-p -v -q -a -f= --format= --verbose --portability --append",
    flags: { "-o= --output=": writes },
    stopAt: 1,
    does: wraps,
  }),
  timeout: () => ({
    options: "-s= -k= -v -f -p --signal= --kill-after= --foreground --preserve-status --verbose",
    stopAt: 1,
    does: (call, [limit = "", ...words]) => {
      if (limit.includes(WORDS)) call.note("high", "has a time limit that could be another command");
      call.wrap(words, { bounded: call.frame.bounded || !/^0+[smhd]?$/.test(limit) });
    },
  }),
  watch: () => ({
    options:
      "-n= -d? -t -b -e -g -c -p -x -w -r -q= --interval= --differences? --no-title --beep --errexit --chgexit --color --precise --exec --no-wrap",
    stopAt: 1,
    does: all(
      when(has("-g --chgexit"), harmless, endless),
      when(has("-x --exec"), wraps, (call, words) =>
        call.wrapScript(words.join(" "), { own: call.args.slice(0, -words.length) }),
      ),
    ),
  }),
  flock: () => ({
    options: "-s -x -e -n -u -o -F -w= -E= --shared --exclusive --nonblock --nb --timeout= --wait= --close --verbose",
    stopAt: 1,
    does: (call, [lock = "", ...words]) => {
      if (!/^\d+$/.test(lock) && !/^\/(var\/)?(run\/)?lock\/[\w.-]+$/.test(lock)) creates(call, [lock]);
      if (words[0] === "-c" || words[0] === "--command") call.wrapScript(words[1] ?? "");
      else call.wrap(words);
    },
  }),
  chroot: () => ({
    options: "--userspec= --groups= --skip-chdir",
    stopAt: 1,
    does: (call, operands) => {
      if (!/^\/(host|rootfs|proc\/1\/root|mnt(\/\w+)?|sysroot)?\/?$/.test(operands[0] ?? ""))
        high("runs programs from the tree {}")(call, operands.slice(0, 1));
      elsewhere(1)(call, operands);
    },
  }),
  nsenter: () => ({
    options:
      "-t= -a -m? -u? -i? -n? -p? -C? -U? -T? -r? -w? -F -S= -G= --target= --all --mount? --uts? --ipc? --net? --pid? --cgroup? --user? --root? --wd?",
    stopAt: 1,
    does: elsewhere(0),
  }),
  "unshare setpriv firejail fakeroot": () => ({
    options:
      "-m -u -i -n -p -U -r -f --mount --net --pid --user --fork --map-root-user --mount-proc --reuid= --regid= --init-groups --clear-groups",
    stopAt: 1,
    does: when(moreThan(0), wraps, runInput),
  }),
  "systemd-run": () => ({
    options:
      "-u= -p= -E= -t -P -q -G -d --unit= --property= --setenv= --scope --user --pty --pipe --quiet --wait --collect --uid= --on-active= --on-calendar= --description= --slice=",
    stopAt: 1,
    does: all(high("starts {} as a unit of systemd"), (call, words) => call.run(words, { cwd: "/" })),
  }),
  "strace ltrace": () => ({
    options:
      "-f -c -C -t -T -r -y -v -x -q -i -k -w -z -Z -S= -s= -P= -a= -u= --follow-forks --summary-only --trace= --string-limit=",
    flags: {
      "-p= --attach=": all(secret("attaches to the process {}, slows it, and shows the data that it handles"), endless),
      "-e=": when(
        (_, [what = ""]) => /^(inject|fault)/.test(what) || isUnknown(what),
        high("tampers with system calls"),
        harmless,
      ),
      "-o= --output=": (call, [file = ""]) =>
        /^[|!]/.test(file) ? call.runScript(file.slice(1)) : writes(call, [file]),
    },
    stopAt: 1,
    does: wraps,
  }),
  script: () => ({
    options: "-q -e -f -a --quiet --return --flush -c= --command=",
    closed: true,
    does: (call, [log = "typescript"]) => {
      (call.has("-a") ? appends : writes)(call, [log]);
      const script = call.value("-c", "--command");
      if (script === undefined) runInput(call, []);
      else call.wrapScript(script);
    },
  }),
  "screen tmux": () => (call) => {
    if (/^(-ls|-list|ls|list-(sessions|windows|panes|clients)|-V)$/.test(call.args.join(" "))) return;
    call.note("high", "starts or drives a terminal session, which can run anything");
    const start = call.args.findIndex(
      (word, index) => index > 0 && word[0] !== "-" && !/^-\w*[Sstn]$/.test(call.args[index - 1] ?? ""),
    );
    if (start > 0)
      call.runScript(
        call.args
          .slice(start)
          .filter((word) => !/^(Enter|C-m)$/.test(word))
          .join(" "),
      );
  },
  sshpass: () => ({ options: "-p= -f= -d= -P= -e -v", stopAt: 1, does: wraps }),
  "aws-vault": () => ({ verbs: { list: harmless, exec: (call, words) => call.wrap(words.slice(1)) } }),
};
