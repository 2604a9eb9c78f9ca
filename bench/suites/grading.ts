import { grade, readSet, SETS } from "../../test/risk/labelled.ts";
import { medians } from "../harness/measure.ts";
import type { Suite } from "../harness/rows.ts";

const suite: Suite = async (report) => {
  const commands = SETS.flatMap(readSet).map(({ command }) => command);
  const script = (lines: number): string => `${"ps aux | grep -c nginx\n".repeat(lines)}reboot`;
  const mustBeHigh = async (text: string): Promise<void> => {
    if (grade(text).risk !== "high") throw new Error("The script's last command was missed.");
  };
  const times = await medians({
    each: async () => {
      for (const command of commands) if (grade(command).parts.length === 0) throw new Error(`No parts: ${command}`);
    },
    long: () => mustBeHigh(script(1000)),
    longer: () => mustBeHigh(script(10_000)),
  });
  report({
    work: "Grading a command",
    ours: (times.each * 1000) / commands.length,
    unit: "µs",
    target: { atMost: 100 },
  });
  report({ work: "Grading a script of 1,000 lines", ours: times.long });
  report({ work: "Grading a script of 10,000 lines", ours: times.longer });
};

export default suite;
