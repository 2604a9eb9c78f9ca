import { inspect, locate } from "../paths/resolve.ts";
import type { Call } from "../program/call.ts";
import { endless, harmless, has, high, secret, when } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { checkNumber } from "../shell/arithmetic.ts";
import { assign, checkAssignment } from "../shell/environment.ts";
import { ARGUMENTS, CWD, DEFAULT_IFS } from "../shell/scope.ts";
import { BREAK, brief, couldBeFlag, isLiteral, isNumeric, isUnknown, literal, NUMBER, UNKNOWN } from "../value.ts";

export const dumpsVariables = secret("prints every variable, and some may be credentials");
const silent: Rule = (call) => {
  call.useSecrets(call.args);
  call.prints("");
};

function store(call: Call, name: string, value: string, exported = false): void {
  assign(call.frame, { name, value, text: call.text, exported });
}

function unescaped(text: string): string {
  const simple: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\" };
  return text.replace(/\\(?:x([\da-f]{1,2})|0?([0-7]{1,3})|(.))/gis, (found, hex, octal, letter) => {
    if (hex || octal) return literal(String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8)));
    return simple[letter] ?? (/[abcefuUv"']/.test(letter) ? UNKNOWN : found);
  });
}

const echo: Rule = (call) => {
  const start = call.args.findIndex((word) => !/^-[neE]+$/.test(word));
  const flags = call.args.slice(0, start < 0 ? undefined : start).join("");
  const text = start < 0 ? "" : call.args.slice(start).join(" ");
  // Whether a plain echo reads escapes depends on the shell.
  const printed = flags.includes("e") ? unescaped(text) : unescaped(text) === text ? text : text + UNKNOWN;
  call.prints(flags.includes("n") ? printed : `${printed}\n`);
};

const printf: Rule = (call, [format = "", ...values]) => {
  let output = "";
  let used = 0;
  const next = (found: string): string => {
    if (found === "%%") return "%";
    const value = values[used++] ?? "";
    return found === "%s" ? value : found === "%b" ? unescaped(value) : /[dui]$/.test(found) ? NUMBER : UNKNOWN;
  };
  do {
    call.frame.report.spend(format.length / 100);
    output += unescaped(format).replace(/%[^a-zA-Z%]{0,20}[a-zA-Z%]/g, next);
  } while (used > 0 && used < values.length);
  const name = call.value("-v");
  if (name !== undefined) store(call, name, output);
  call.prints(name === undefined ? output : "");
};

const changeFolder: Rule = (call, [target]) => {
  const { frame } = call;
  const { scope } = frame;
  const isStack = call.name === "popd" || (call.name === "pushd" && !/^[^+-]/.test(target ?? "")) || call.has("-n");
  const path = isStack ? UNKNOWN : locate(frame, target === "-" ? scope.get("OLDPWD") : (target ?? scope.get("HOME")));
  const facts = inspect(frame, path, "read");
  // If the folder is missing, the commands that follow run where they were.
  const mayFail = facts !== undefined && facts.type !== "directory" && !scope.isConditional;
  scope.set("OLDPWD", scope.cwd);
  scope.set(CWD, ...(mayFail ? [path, scope.cwd] : [path]));
  call.prints(target === "-" || call.name !== "cd" ? UNKNOWN : "");
};

const declare: Rule = (call, words) => {
  const { scope } = call.frame;
  const exported = call.name === "export" || call.has("-x");
  const namesFunctions = call.has("-f", "-F");
  if (call.has("-p") || (words.length === 0 && !namesFunctions)) dumpsVariables(call, []);
  if (exported && namesFunctions) call.note("high", "lets other shells run a function in place of a program");
  const mayNotSet = namesFunctions || (call.name === "local" && call.frame.calling.length === 0);
  call.useSecrets(words);
  for (const word of words) {
    const [, name = word, value] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
    if (value?.startsWith("(")) call.note("high", "sets an array from text, which can run commands");
    if (value !== undefined && !mayNotSet) store(call, name, value, exported);
    else if (value === undefined && exported) store(call, name, scope.get(name), true);
    else scope.maybe(() => store(call, name, value ?? "", exported));
    if (call.name === "readonly") scope.freeze(name);
  }
  call.prints("");
};

const readInput: Rule = (call, names) => {
  const input = call.stdin ?? UNKNOWN;
  const lines = input.replace(/\n$/, "").split("\n");
  const isWhole = call.name === "read" && names.length === 1 && !/[\\\ufdd0]|^\s|\s$/.test(lines.join(","));
  const isList = isWhole && !call.has("-n", "-N", "-u", "-a", "-t") && (!call.has("-d") || !isLiteral(input));
  const value = isNumeric(input) && input !== "" ? NUMBER : UNKNOWN;
  const isArray = call.name !== "read" || call.has("-a");
  for (const name of [...names, ...call.values("-a")]) {
    checkAssignment(call.frame, { name, value: UNKNOWN, text: call.text, exported: false });
    call.frame.scope.set(name, ...(isList ? lines : [isArray ? value + BREAK : value]));
  }
};

const setOptions: Rule = (call, operands) => {
  const { args, frame } = call;
  const known = /^([-+][euxvCEfhnT]*o?|--|errexit|nounset|pipefail|xtrace|verbose|noclobber|errtrace|noglob)$/;
  const options = call.dashes === undefined ? args : args.slice(0, args.indexOf("--"));
  if (args.length === 0) dumpsVariables(call, []);
  else if (!options.every((word) => known.test(word)))
    call.note("high", "changes how the shell reads the commands after it");
  if (call.dashes !== undefined) frame.scope.set(ARGUMENTS, operands.slice(call.dashes).join(BREAK));
};

const test: Rule = (call) => {
  const { args } = call;
  if (args.some((word, index) => word === "-v" && !/^\w*$/.test(args[index + 1] ?? "")))
    checkNumber(UNKNOWN, call.text, call.frame);
  silent(call, []);
};

export const builtins: Family = {
  ": true false": () => silent,
  // What follows may never be printed.
  "exit return logout break continue times": () => (call) => call.useSecrets(call.args),
  wait: () => when(has("-p"), high("changes a variable in a way that cannot be followed"), silent),
  "sleep usleep": () => when((_, values) => /^inf/.test(values[0] ?? ""), endless, silent),
  "type which whereis help dirs jobs umask ulimit caller sync tput clear tty": () =>
    when((call) => call.name === "jobs" && call.has("-x"), high("runs {}"), harmless),
  "test [": () => test,
  echo: () => echo,
  printf: () => ({
    options: "-v=",
    stopAt: 1,
    does: (call, values) => {
      printf(call, values);
      if (couldBeFlag(values[0] ?? "") && values.length > 1)
        call.note("high", "has a format that could set a variable");
    },
  }),
  pwd: () => (call) => call.prints(call.frame.scope.cwd === "." ? UNKNOWN : call.frame.scope.cwd),
  "cd pushd popd": () => changeFolder,
  "export declare typeset local readonly": () => ({
    options: "-x -p -a -A -g -f -F",
    closed: true,
    guarded: false,
    does: declare,
  }),
  "read mapfile readarray": () => ({
    options: "-r -s -e -a= -d= -i= -n= -N= -p= -u= -t?",
    closed: true,
    does: (call, names) =>
      readInput(
        call,
        names.filter((name) => !/^[\d.]+$/.test(name)),
      ),
  }),
  unset: () => ({
    options: "-v",
    closed: true,
    does: (call, names) => {
      for (const name of names) {
        if (!/^\w+$/.test(name) || name === "PATH" || call.frame.scope.functions.has(name))
          high("unsets {}, which changes what later commands mean")(call, [name]);
        if (name === "KUBECONFIG") call.frame.report.contextMoved = true;
        call.frame.scope.set(name, name === "IFS" ? DEFAULT_IFS : "");
      }
    },
  }),
  set: () => setOptions,
  shopt: () =>
    when(
      (_, names) => names.every((name) => /^(nullglob|failglob|nocasematch|extglob)$/.test(name)),
      harmless,
      high("changes how the shell reads the commands after it"),
    ),
  shift: () => (call) => call.frame.scope.set(ARGUMENTS, UNKNOWN),
  getopts:
    () =>
    (call, [, name = ""]) =>
      store(call, name, UNKNOWN),
  let: () => (call) => {
    for (const word of call.args) {
      const [, name, rest = word] = /^(\w+)(?:[-+*/]?=|\+\+|--)(.*)$/s.exec(word) ?? [];
      checkNumber(name && !word.startsWith(`${name}=`) ? `${name}+${rest}` : rest, call.text, call.frame);
      if (name) store(call, name, NUMBER);
    }
  },
  eval: () => (call) => {
    const args = call.args[0] === "--" ? call.args.slice(1) : call.args;
    call.wrapScript(args.join(" "), { scope: call.frame.scope, dialect: call.frame.dialect, own: [] });
  },
  trap:
    () =>
    (call, [action = "", ...signals]) => {
      if (signals.length === 0 || action === "-") return;
      // It runs later, when the folder and the variables may have changed.
      call.runScript(action, { scope: call.frame.scope.fork(), own: [] });
      call.runScript(action, { cwd: UNKNOWN, own: [] });
      if (/=|\b(cd|read|unset|pushd)\b/.test(action))
        call.note("high", "sets a trap that changes what later commands mean");
    },
  "source .":
    () =>
    (call, [file = ""]) => {
      if (file === "/etc/os-release" || file === "/etc/lsb-release") return;
      call.note("high", `runs the commands in ${brief(file)}`);
      if (file === "/dev/stdin" && call.stdin) call.runScript(call.stdin, { stdin: undefined });
    },
  alias: () => (call, words) => {
    for (const word of words.filter((each) => each.includes("=") || isUnknown(each))) {
      call.note("high", "defines an alias, which changes what later commands mean");
      call.runScript(word.slice(word.indexOf("=") + 1));
    }
  },
  hash: () => when(has("-p"), high("makes a name run another program"), harmless),
  history: () =>
    when(
      has("-c -d -w"),
      high("changes the shell's history"),
      secret("shows past commands, which may hold credentials"),
    ),
};
