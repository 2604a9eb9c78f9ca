import { tmpdir } from "node:os";
import { join } from "node:path";
import { CACHE, installOnce } from "../lab/components/install.ts";
import { installInto, pack } from "../package/pack.ts";

const CLIENTS = ["@anthropic-ai/claude-code@2.1.359", "@openai/codex@0.177.4", "@google/gemini-cli@0.72.0"];
const FOLDER = join(CACHE, "clients");

export const clientProgram = (name: string): string => join(FOLDER, "node_modules/.bin", name);

/** The command of the packed and installed package. */
export const installedCli = (): string => join(tmpdir(), "consumer/node_modules/opsbelt/dist/cli.js");

/** Everything that needs the registry, which the lab cannot reach. `folder` becomes the lab's temporary folder. */
export async function installClients(folder: string): Promise<void> {
  installOnce(FOLDER, CLIENTS, ["npm", "install", "--prefix", FOLDER, "--no-audit", "--no-fund", ...CLIENTS]);
  await installInto(join(folder, "consumer"), await pack(folder));
}
