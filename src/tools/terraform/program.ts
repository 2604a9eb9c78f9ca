import { existsSync, lstatSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { flagList, lastValue, operands, readArguments } from "../cli/arguments.ts";
import type { Program } from "../cli/program.ts";

const GRAMMAR = {
  singleDash: true,
  valued:
    flagList(`-var -var-file -target -target-file -exclude -exclude-file -replace -invoke -parallelism -lock-timeout
    -state -state-out -backup -out`),
};
/** These choose the workspace, and refuse to work while TF_WORKSPACE is set. */
const CHOOSERS = ["workspace", "env", "init"];
const MAX_NAME_BYTES = 1_000;

export const terraform: Program = {
  name: "terraform",
  timeout: 600,
  aim({ args }, cwd, { env }) {
    const found = readArguments(args, GRAMMAR);
    const dataFolder = resolve(cwd, lastValue(found, "-chdir") ?? "", env.TF_DATA_DIR || ".terraform");
    const workspace = env.TF_WORKSPACE || selectedWorkspace(dataFolder) || "default";
    const chooses = CHOOSERS.includes(operands(found)[0] ?? "");
    return { target: { workspace }, env: chooses ? undefined : { TF_WORKSPACE: workspace } };
  },
  preview: async (args, previewer) =>
    (await import("./preview.ts")).previewTerraform(readArguments(args, GRAMMAR), previewer),
};

function selectedWorkspace(dataFolder: string): string {
  const file = resolve(dataFolder, "environment");
  if (!existsSync(file)) return "";
  try {
    // It can come with a cloned repository, and what it holds goes into the prompt and the audit.
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > MAX_NAME_BYTES) throw new Error("it is not a plain file with a name in it");
    return readFileSync(file, "utf8").trim();
  } catch (error) {
    throw new OpsbeltError(
      "invalid",
      `Cannot tell the workspace from ${file}: ${messageOf(error)}. Mend or remove it.`,
    );
  }
}
