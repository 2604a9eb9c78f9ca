import { readFileSync } from "node:fs";
import { resolve } from "node:path";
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
  try {
    return readFileSync(resolve(dataFolder, "environment"), "utf8").trim();
  } catch {
    return ""; // No workspace was ever selected.
  }
}
