import type { Program } from "../cli/program.ts";

export const git: Program = {
  name: "git",
  timeout: 120,
  preview: async (args, previewer) => (await import("./preview.ts")).previewPush(args, previewer),
};
