import type { Call } from "../program/call.ts";
import { reads } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { isLiteral, UNKNOWN, WORDS } from "../value.ts";

const MAX_ITEMS = 200;

/** The items in a command's input, as arguments. */
function items(call: Call, byLine: boolean): string[] {
  const input = call.has("-a", "--arg-file") ? UNKNOWN : (call.stdin ?? UNKNOWN);
  const delimiter = call.value("-d", "--delimiter")?.replace("\\n", "\n");
  const plain = input.replace(/["'\\]/g, "");
  const found = plain
    .split(delimiter ?? (byLine ? /\s*[\n\0]\s*/ : /[\s\0]+/))
    .map((item) => item.trim())
    .filter((item) => item !== "");
  const listed = found.map((item) => item.replace(/[\ufdd0\ufdd4]/g, byLine ? UNKNOWN : WORDS));
  const isExact = listed.length <= MAX_ITEMS && plain === input && !call.has("-E", "-e", "-s", "--max-chars");
  return isExact ? listed : [...listed.slice(0, MAX_ITEMS), WORDS];
}

const xargs: Rule = (call, operands) => {
  const words = operands.length > 0 ? operands : ["echo"];
  const own = call.args.slice(0, call.args.length - operands.length);
  const marker = call.value("-I", "-i", "--replace") ?? (call.has("-i", "--replace") ? "{}" : undefined);
  const nesting = { own, stdin: undefined };
  if (marker === undefined) {
    const given = items(call, false);
    // With no input at all, the command still runs once.
    const mayRunBare = !given.every(isLiteral) && !call.isOn("-r", "--no-run-if-empty");
    call.frame.report.either(
      () => call.wrap([...words, ...given], nesting),
      () => mayRunBare && call.wrap(words, nesting),
    );
    // In batches, an item can stand where another stood in the whole list.
    if (given.length > 1 && call.has("-n", "-L", "-l", "--max-args", "--max-lines")) {
      for (const item of given.slice(1)) call.wrap([...words, item], nesting);
    }
  } else {
    const lines = items(call, true);
    for (const item of lines.length > 0 ? lines : [UNKNOWN])
      call.wrap(
        words.map((word) => word.replaceAll(marker, () => item)),
        nesting,
      );
  }
  call.prints(UNKNOWN);
};

const parallel: Rule = (call, operands) => {
  const split = operands.findIndex((word) => /^:::/.test(word));
  const script = operands.slice(0, split < 0 ? undefined : split).join(" ");
  const listed = operands[split] === ":::" && !operands.slice(split + 1).some((word) => /^:::/.test(word));
  const given = split < 0 ? items(call, true) : listed ? operands.slice(split + 1) : [UNKNOWN];
  if (/\{=/.test(script)) call.note("high", "runs Perl code on each item");
  for (const item of given) {
    const quoted = script === "" ? item : `'${item.replaceAll("'", "")}'`;
    call.wrapScript(
      /\{[\d./#%]*\}/.test(script) ? script.replace(/\{[\d./#%]*\}/g, () => quoted) : `${script} ${quoted}`,
      { stdin: undefined },
    );
  }
  call.prints(UNKNOWN);
};

export const batches: Family = {
  xargs: () => ({
    options: `-0 -r -t -x -I= -i? -n= -L= -l? -P= -d= -s= -E= -e? --null --no-run-if-empty --verbose --exit --replace? --max-args= --max-lines?
      --max-procs= --delimiter= --max-chars=`,
    flags: { "-a= --arg-file=": reads },
    stopAt: 1,
    does: xargs,
  }),
  parallel: () => ({
    options:
      "-j= -P= -k -0 -u -v -n= -N= --jobs= --keep-order --tag --bar --eta --will-cite --line-buffer --timeout= --halt=",
    stopAt: 1,
    does: parallel,
  }),
};
