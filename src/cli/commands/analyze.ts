import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { codeOf, messageOf, OpsbeltError } from "../../core/errors.ts";
import { settingsFor } from "../context.ts";
import { print } from "../print.ts";

/** For the `[output_id=…]` line and the last line feed. */
const MARKER_ROOM = 32;

export function defineAnalyze(program: Command): void {
  program
    .command("analyze")
    .description("digest a log or any long text: its distinct problems, rare lines and both ends")
    .argument("[file]", "default: stdin")
    .option("--focus <text>", "show the lines with these words first; | separates alternatives")
    .action(async (file: string = "-", { focus }, command: Command) => {
      if (file === "-" && process.stdin.isTTY) {
        throw new OpsbeltError("invalid", "Name a file, or pipe text in: journalctl -b | opsbelt analyze");
      }
      const [settings, { Output }] = await Promise.all([settingsFor(command), import("../../output/output.ts")]);
      const capture = new Output(settings).capture({ owner: "cli", analysis: true, focus });
      try {
        for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) capture.write("stdout", chunk);
      } catch (error) {
        if (!codeOf(error)) throw error;
        throw new OpsbeltError("invalid", `Cannot read ${file}: ${messageOf(error)}. Name a file that you can read.`);
      }
      const { text, outputId } = capture.finish(settings.output.max_characters - MARKER_ROOM);
      print(outputId ? `${text}\n[output_id=${outputId}]` : text || "(no output)");
    });
}
