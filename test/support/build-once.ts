import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle.ts";

/** Tests drive a fresh bundle of their own, so they never depend on a stale `dist`. */
export default async function buildOnce({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "opsbelt-build-"));
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  await bundle(join(folder, "dist"));
  provide("cli", join(folder, "dist", "cli.js"));
  return () => rmSync(folder, { recursive: true, force: true });
}
