import { join } from "node:path";
import { CACHE, installOnce } from "../lab/components/install.ts";

const PACKAGE = "@modelcontextprotocol/conformance@0.1.16";
const FOLDER = join(CACHE, "conformance");

export const CONFORMANCE: string = join(FOLDER, "node_modules/.bin/conformance");

/** It brings a second MCP SDK and a web framework, so it is kept out of the package's own dependencies. */
export function installConformance(): void {
  installOnce(FOLDER, [PACKAGE], ["npm", "install", "--prefix", FOLDER, "--no-audit", "--no-fund", PACKAGE]);
}
