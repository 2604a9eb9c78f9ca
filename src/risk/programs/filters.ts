// Text tools with a language of their own.
import { readAwk } from "../languages/awk.ts";
import { readSed } from "../languages/sed.ts";
import type { Call } from "../program/call.ts";
import { edits, harmless, high, reads, writes } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { brief, isUnknown, NUMBER, namesSecret, SETTINGS, UNKNOWN } from "../value.ts";
import { passesPieces } from "./text.ts";

/** The script is the value of some flags, or else the first operand. */
function scriptAndFiles(call: Call, operands: string[], ...flags: string[]): [string, string[]] {
  const given = call.values(...flags);
  if (given.length > 0 || call.has("-f", "--file")) return [given.join("\n"), operands];
  return [operands[0] ?? "", operands.slice(1)];
}

const awk: Rule = (call, operands) => {
  const [program, rest] = scriptAndFiles(call, operands, "-e", "--source");
  const files = rest.filter((word) => !/^\w+=/.test(word));
  const effects = readAwk(program);
  if (effects.harm) call.note("high", effects.harm);
  if (effects.readsEnvironment) call.reveals("reads the environment, which may hold credentials");
  for (const command of effects.commands) call.runScript(command, { stdin: undefined });
  writes(call, effects.writes);
  if (call.values("-i", "--include").includes("inplace")) edits(call, files);
  const printsField = /^[^{}]*\{\s*print \$(\w+)\s*\}\s*$/.exec(program)?.[1];
  (printsField ? passesPieces : reads)(call, files);
  if (printsField === "2" && /^\/proc\/(meminfo|vmstat)$/.test(files.join()) && !call.has("-F")) call.prints(NUMBER);
};

const sed: Rule = (call, operands) => {
  const [script, files] = scriptAndFiles(call, operands, "-e", "--expression");
  const effects = readSed(script);
  if (effects.harm) call.note("high", effects.harm);
  if (/^\d*e ./.test(script)) call.runScript(script.replace(/^\d*e /, ""));
  writes(call, effects.writes);
  reads(call, effects.reads);
  if (call.has("-i", "-I", "--in-place")) edits(call, files.length > 0 ? files : [UNKNOWN]);
  else reads(call, files);
};

const query: Rule = (call, operands) => {
  const words = call.name === "yq" && /^(e|eval|ea|eval-all)$/.test(operands[0] ?? "") ? operands.slice(1) : operands;
  const [filter = "", ...files] = words;
  const code = filter.replace(/"(?:[^"\\]|\\[^(])*"/g, '""');
  if (/(?<![.\w$])(env|strenv|envsubst)\b(?!\s*:)|\$ENV\b/.test(code)) {
    call.reveals("reads the environment, which may hold credentials");
  }
  if (/(?<![.\w])(load\w*|system)\s*\(|^\s*(import|include)\b/.test(code) || isUnknown(code))
    call.note("high", "has a filter that can read other files or the environment");
  const field = code
    .match(/\.\w+/g)
    ?.find((name) => (namesSecret(name.slice(1)) && !/^\.key$/i.test(name)) || /^\.env(ironment)?$/i.test(name));
  if (
    field !== undefined &&
    call.stdin === SETTINGS &&
    !/^\.(env|(imagePullS|s)ecret(s|Name|Ref|KeyRef)?)$/.test(field)
  )
    call.reveals(`picks out ${brief(field)}, which may hold credentials`);
  // yq takes a lone operand that names a file as that file.
  const named = call.name === "yq" && files.length === 0 && /^[\w/~]|^\.\.?\/|^\.env$/.test(filter) ? [filter] : files;
  (call.name === "yq" && call.has("-i", "--inplace", "--in-place")
    ? edits
    : call.has("--args", "--jsonargs")
      ? harmless
      : reads)(call, named);
};

export const filters: Family = {
  "awk gawk mawk nawk": () => ({
    options: "-F= -v= -e= -b -M --field-separator= --assign= --source= --posix --re-interval --sandbox --csv",
    flags: { "-f= -E= -i= -l= --file= --exec= --include= --load=": high("runs the awk code in {}") },
    stopAt: 1,
    guarded: false,
    does: awk,
  }),
  "sed gsed": () => ({
    options:
      "-n -E -r -s -u -z -e= -l= -i? -I? --quiet --silent --regexp-extended --separate --unbuffered --null-data --expression= --in-place? --posix --sandbox --debug --follow-symlinks",
    flags: { "-f= --file=": high("runs the sed script in {}") },
    closed: true,
    does: sed,
  }),
  "jq gojq": () => ({
    options: "--arg== --argjson== --indent= -L=",
    flags: {
      "--slurpfile== --rawfile==": (call, [, file = ""]) => reads(call, [file]),
      "-f --from-file": high("runs a filter from a file"),
    },
    guarded: false,
    does: query,
  }),
  yq: () => ({
    style: "exact",
    options: "-o= -p= -I= --output-format= --input-format= --indent= --arg==",
    flags: {
      "-s= --split-exp= --from-file= --expression=": high("writes files, or runs an expression that is not in sight"),
    },
    does: query,
  }),
};
