import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Metafile } from "esbuild";
import { bundleConsole } from "./bundle-console.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Bundles the command and the library into a folder. Chunks load on demand, so start-up pays only for what runs. */
export async function bundle(outdir: string): Promise<Metafile[]> {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    minifySyntax: true,
    minifyWhitespace: true,
    metafile: true,
    // Its ES module build: the CommonJS one has no named exports when it is imported on demand.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    define: { "process.env.OPSBELT_BUILD_VERSION": JSON.stringify(version) },
    // Bundled CommonJS packages require Node's own modules.
    banner: {
      js: 'import{createRequire as __requireFor}from"node:module";const require=__requireFor(import.meta.url);',
    },
    logLevel: "warning",
  });
  chmodSync(join(outdir, "cli.js"), 0o755);
  return [metafile, await bundleConsole(ROOT, join(outdir, "console"))];
}
