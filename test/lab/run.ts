import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { installClients } from "../clients/install.ts";
import { installConformance } from "../web/conformance.ts";
import { enterLab } from "./components/lab.ts";

const args = process.argv.slice(2);
await enterLab(args[args.indexOf("--project") + 1] === "clients" ? installClients : installConformance);

const vitest = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));
process.exit(spawnSync(process.execPath, [vitest, "run", ...args], { stdio: "inherit" }).status ?? 1);
