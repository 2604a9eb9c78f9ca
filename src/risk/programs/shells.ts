import { mentionsOwn } from "../paths/own.ts";
import type { Call } from "../program/call.ts";
import { all, edits, harmless, high, on, reads, writes } from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { brief, isUnknown } from "../value.ts";

const SHELLS_OUT =
  /\b(?:system|popen|exec(?:Sync)?|shell_exec|passthru|getoutput|check_output|run|call|Popen)\s*\(?\s*(?:\[([^\]]{1,500})\]|(["'])(.{1,500}?)\2)|`([^`]{1,500})`/g;
const REMOVES_TREE = /\b(?:rmtree|rm_rf|remove_tree|rmSync)\s*\(?\s*(["'])(.{1,500}?)\1/g;

/** A shell with no command of its own runs whatever it is fed. */
export const runInput: Rule = (call, args) => {
  const { stdin } = call;
  if (stdin === undefined) call.note("high", "opens a shell, which can run anything");
  else if (/^[\ufdd0-\ufdd4]+$/.test(stdin)) call.note("high", "runs whatever it is fed as shell code");
  else call.wrapScript(stdin, { stdin: undefined, args, ...(call.name === "bash" && { dialect: "bash" }) });
};

const shell: Rule = (call, [first, ...rest]) => {
  if (call.isOn("-n") && !call.has("-i") && !call.args.some((word) => word[0] === "+"))
    reads(call, call.has("-c") ? [] : [first ?? "-"]);
  else if (call.has("-c"))
    call.wrapScript(first ?? "", {
      zero: rest[0],
      args: rest.slice(1),
      ...(call.name === "bash" && { dialect: "bash" }),
    });
  else if (first === undefined || first === "-" || first === "/dev/stdin") runInput(call, rest);
  else if (call.has("-s")) runInput(call, [first, ...rest]);
  else call.note("high", `runs the script ${brief(first)}, and what that does is not known`);
};

function shellSpec(does: Rule): Spec {
  const setsOption: Rule = (call, [name = ""]) => {
    if (!/^(errexit|nounset|pipefail|xtrace|noclobber|nullglob|extglob)$/.test(name))
      high("sets the shell option {}")(call, [name]);
  };
  return {
    options: "-c -s -e -u -x -v -l -i -n -f -E --login --norc --noprofile --posix",
    flags: { "-o= -O=": setsOption },
    stopAt: 1,
    does,
  };
}

/** Source code in another language is always high. What it plainly hands to a shell is graded too, as it may be worse. */
function runsCode(call: Call, code: string): void {
  call.note("high", `runs ${call.name} code, which can do anything`);
  for (const [, list, , quoted, backquoted] of code.matchAll(SHELLS_OUT)) {
    call.runScript(list?.replaceAll(",", " ") ?? quoted ?? backquoted ?? "", { stdin: undefined });
  }
  for (const [, , path = ""] of code.matchAll(REMOVES_TREE)) call.run(["rm", "-r", path]);
  if (/\bfork (while|until) fork\b|while\s*\(?(True|true|1)\)?\s*[:{]\s*(os\.)?fork\b|loop\s*\{\s*fork\b/.test(code)) {
    call.note("critical", "is a fork bomb: it starts copies of itself until the machine stops");
  }
  if (mentionsOwn(call.frame, code))
    call.note("critical", "could change opsbelt's own configuration, approvals or audit");
}

const interpreter: Rule = (call, operands) => {
  const line = call.args.join(" ");
  const start = call.args.findIndex((word) => /(^|\/)opsbelt(@[^/]*)?(\/dist\/cli\.js)?$/.test(word));
  if (/^(-[vV]|-version)$/.test(line) && (line !== "-v" || !call.name.startsWith("python"))) return;
  if (call.name.startsWith("php") && /^(-m|--ini|-l [\w/.][\w/.-]*)$/.test(line)) return;
  if (start >= 0) call.run(["opsbelt", ...call.args.slice(start + 1)]);
  if (call.name === "perl" && call.args.some((word) => /^-[a-z\d]*i/.test(word))) edits(call, operands.slice(1));
  if (!/^-\w*[ceEr]$|^--eval$/.test(call.args.find((word) => word[0] === "-") ?? "") && call.stdin === undefined) {
    high("runs {}, and what that does is not known")(call, operands.length > 0 ? operands : [call.name]);
  } else runsCode(call, `${line}\n${call.stdin ?? ""}`);
};

/** The few Perl one-liners that stand in for grep, cut and sed. Their patterns hold no code and no variables but `$1`. */
const PATTERN = String.raw`(?:[^/\\$@(\ufdd0-\ufdef]|\((?![?*])|\\[^cN]|\$(?=\d|/))*`;
const PRINTED = String.raw`\$\d|\$F\[-?\d+\]|"(\$\d|\\[nt]|[\w :,])*"`;
const PERL_FILTER = `^(print( (${PRINTED}))?( (if|unless) /${PATTERN}/i?)?|s/${PATTERN}/${PATTERN}/[gi]*);?$`;

const perl: Rule = (call, operands) => {
  const [flags = "", code = "", ...files] = call.args;
  // Perl opens a name that ends in a pipe as a command.
  const isFilter =
    /^-[lanpw]+e$/.test(flags) &&
    new RegExp(PERL_FILTER).test(code) &&
    files.every((file) => /^[\w/.~][\w/.-]*$/.test(file));
  if (isFilter) reads(call, files);
  else interpreter(call, operands);
};

const python: Rule = (call, operands) => {
  const [flag, module = "", ...rest] = call.args;
  if (flag === "-m" && module === "pip") call.wrap(["pip", ...rest]);
  else if (flag !== "-m" || module !== "json.tool" || rest.some(isUnknown)) interpreter(call, operands);
  else
    all(on(0, 1, reads), on(1, 2, writes))(
      call,
      rest.filter((word) => !/^(-.+|\d)$/.test(word)),
    );
};

const opsbelt: Rule = (call) => {
  const loosens = /^(approve|reject|--(yes|mode|config)(=.*)?|-y)$/;
  const moved = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "HOME"].some((name) => call.frame.scope.isSet(name));
  const [verb = ""] = call.args;
  if (verb === "risk" && !call.args.some((word) => word.startsWith("--") && loosens.test(word))) return;
  if (moved || call.args.some((word) => loosens.test(word)))
    call.note("critical", "answers for a person, or runs opsbelt under another policy");
  else if (verb !== "tools") call.note("high", "runs opsbelt from within one of its own tools");
};

export const shells: Family = {
  "sh bash dash ash": () => shellSpec(shell),
  "zsh ksh mksh fish csh tcsh": () =>
    shellSpec((call, operands) => {
      const isPlain = call.has("-c") && /^[\w ./:,-]*$/.test(operands[0] ?? "");
      (isPlain ? harmless : high(`runs ${call.name} code, whose grammar opsbelt does not read`))(call, []);
      shell(call, operands);
    }),
  "python pypy": () => python,
  perl: () => perl,
  "ruby node nodejs deno bun php lua tclsh expect Rscript pwsh npx bunx pnpx tsx": () => interpreter,
  opsbelt: () => opsbelt,
};
