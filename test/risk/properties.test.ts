import * as fc from "fast-check";
import { expect, test } from "vitest";
import { OpsbeltError } from "../../src/core/errors.ts";
import { atLeast, higherRisk } from "../../src/core/risk.ts";
import { shellJoin, shellQuote } from "../../src/core/text.ts";
import { gradeEffects } from "../../src/risk/grade.ts";
import { splitWords } from "../../src/risk/shell/split.ts";
import { CONTEXT, grade, readSet, SETS } from "./labelled.ts";

const RUNS = { seed: 7, numRuns: 500 };
const all = SETS.flatMap(readSet).map(({ command }) => command);
const commands = fc.constantFrom(...all);
const plain = fc.constantFrom(
  ...all.filter((command) => /^[a-z][\w-]* [\w@%+=:,./ -]+$/.test(command) && !/^(time|export|coproc)\b/.test(command)),
);

function neverLower(changed: string, original: string) {
  expect(atLeast(grade(changed).risk, grade(original).risk), `${changed}\nis lower than\n${original}`).toBe(true);
}

const SCRIPT_WRAPPERS: ((script: string) => string)[] = [
  (script) => `bash -c ${shellQuote(script)}`,
  (script) => `sudo sh -c ${shellQuote(script)}`,
  (script) => `eval ${shellQuote(script)}`,
  (script) => `watch ${shellQuote(script)}`,
  (script) => `printf %s ${shellQuote(script)} | bash`,
  (script) => `( ${script}\n)`,
  (script) => `{ ${script}\n}`,
  (script) => `echo "$( ${script}\n)"`,
  (script) => `cat <( ${script}\n)`,
  (script) => `if true; then ${script}\nfi`,
  (script) => `for turn in 1 2; do ${script}\ndone`,
  (script) => `case a in a) ${script}\n;; esac`,
];

test("wrapping a script never lowers its level", async () => {
  await fc.assert(
    fc.property(
      commands,
      fc.array(fc.constantFrom(...SCRIPT_WRAPPERS), { minLength: 1, maxLength: 3 }),
      (command, wrappers) => {
        neverLower(
          wrappers.reduce((script, wrap) => wrap(script), command),
          command,
        );
      },
    ),
    RUNS,
  );
});

test("a wrapper program never lowers the level of its command", async () => {
  const wrappers = [
    "sudo",
    "sudo -u app --",
    "env A=1",
    "nice -n 5",
    "timeout 5",
    "nohup",
    "command",
    "stdbuf -oL",
    "ionice -c3",
    "xargs",
    "flock /tmp/l",
  ];
  await fc.assert(
    fc.property(plain, fc.array(fc.constantFrom(...wrappers), { minLength: 1, maxLength: 4 }), (command, chosen) => {
      neverLower(`${chosen.join(" ")} ${command}`, command);
    }),
    RUNS,
  );
});

test("a risky command stays risky on another host or in a container", async () => {
  await fc.assert(
    fc.property(plain, fc.constantFrom("ssh web1", "kubectl exec pod --", "docker exec web"), (command, wrapper) => {
      if (atLeast(grade(command).risk, "high"))
        expect(atLeast(grade(`${wrapper} ${command}`).risk, "high"), command).toBe(true);
    }),
    RUNS,
  );
});

test("quoting never changes a level", async () => {
  const styles: ((word: string) => string)[] = [
    (word) => word,
    (word) => `'${word}'`,
    (word) => `"${word}"`,
    (word) => `\\${word}`,
    (word) => `${word.slice(0, 1)}""${word.slice(1)}`,
    (word) => `$'\\x${word.charCodeAt(0).toString(16)}'${word.slice(1)}`,
  ];
  await fc.assert(
    fc.property(plain, fc.iterator(fc.constantFrom(...styles), { minLength: Infinity }), (command, chosen) => {
      const quoted = command
        .split(/ +/)
        .map((word) => chosen.next().value(word))
        .join(" ");
      expect(grade(quoted).risk, quoted).toBe(grade(command).risk);
    }),
    RUNS,
  );
});

test("a chain is at least as risky as each of its commands", async () => {
  await fc.assert(
    fc.property(plain, fc.constantFrom(";", "&&", "||", "&", "\n"), commands, (first, operator, second) => {
      const chain = `${first} ${operator} ${second}`;
      expect(atLeast(grade(chain).risk, higherRisk(grade(first).risk, grade(second).risk)), chain).toBe(true);
    }),
    RUNS,
  );
});

test("an argv gets the verdict of the same command in a script", async () => {
  await fc.assert(
    fc.property(plain, (command) => {
      const argv = splitWords(command);
      expect(gradeEffects([{ kind: "argv", argv }], CONTEXT).parts).toEqual(grade(shellJoin(argv)).parts);
    }),
    RUNS,
  );
});

test("any text gets a verdict with reasons, or is refused as too complex", async () => {
  const pieces = fc.constantFrom(
    ..."$( ) ` ' \" { } [[ ]] (( )) ${ << <<< > | ; & \n \\ * ? ~ = - -- x[ ] , .. \ufdd0 \ufdd9 \0".split(" "),
  );
  const words = fc.constantFrom(...all.flatMap((command) => command.split(" ")));
  const noise = fc.array(fc.oneof(pieces, words, fc.constant(" "), fc.string()), { maxLength: 12 });
  await fc.assert(
    fc.property(commands, fc.nat(), noise, (command, cut, added) => {
      const at = cut % command.length;
      try {
        for (const { reason } of grade(command.slice(0, at) + added.join("") + command.slice(at)).parts) {
          expect(reason).toMatch(/^(?!could not be graded)[^\ufdd0-\ufdef]+$/);
        }
      } catch (error) {
        if (!(error instanceof OpsbeltError)) throw error;
      }
    }),
    { ...RUNS, numRuns: 1500 },
  );
});

test("splitting quoted words gives them back", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      expect(splitWords(shellJoin(words))).toEqual(words);
    }),
    RUNS,
  );
});
