import type { Program } from "../cli/program.ts";

export const docker: Program = { name: "docker", timeout: 300 };
