import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { enterLab } from "./components/lab.ts";

const args = process.argv.slice(2);
await enterLab();

const vitest = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));
process.exit(spawnSync(process.execPath, [vitest, "run", ...args], { stdio: "inherit" }).status ?? 1);
