import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build, type Metafile, type OutputFile, type Plugin, transform } from "esbuild";
import { bundleConsole } from "./bundle-console.ts";
import { saveBytecode } from "./bytecode.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FOR_NODE = { platform: "node", target: "node26", logLevel: "warning" } satisfies BuildOptions;

/** Parts of dependencies that are slow to load, and what is loaded in their place. */
const LIGHTER: [RegExp, string][] = [
  [/zod\/v4\/locales\/index\.js$/, 'export { default as en } from "./en.js";'],
  // The MCP SDK's other validator. Ajv alone takes longer to load than all of opsbelt's own code.
  [
    /@modelcontextprotocol\/server\/dist\/shimsNode\.mjs$/,
    `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "./validators/cfWorker.mjs";
     export { default as process } from "node:process";`,
  ],
];
const lighten: Plugin = {
  name: "lighten",
  setup({ onLoad }) {
    for (const [filter, contents] of LIGHTER) onLoad({ filter }, () => ({ contents }));
  },
};

/** Bundles the command and the library into a folder. Chunks load on demand, so start-up pays only for what runs. */
export async function bundle(outdir: string): Promise<Metafile[]> {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const chunks = join(outdir, "chunks");
  const { metafile, outputFiles } = await build({
    ...FOR_NODE,
    absWorkingDir: ROOT,
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
    outdir: chunks,
    outExtension: { ".js": ".cjs" },
    bundle: true,
    splitting: true,
    minifySyntax: true,
    format: "esm",
    write: false,
    metafile: true,
    plugins: [lighten],
    // Its ES module build: the CommonJS one has no named exports when it is imported on demand.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    define: { "process.env.OPSBELT_BUILD_VERSION": JSON.stringify(version) },
  });
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(chunks, { recursive: true });
  await Promise.all(outputFiles.map(writeAsCommonJs));

  const library = Object.values(metafile.outputs).find(({ entryPoint }) => entryPoint === "src/index.ts");
  const entry = `import library from "./chunks/index.cjs";\n\nexport const { ${library?.exports.join(", ")} } = library;\n`;
  writeFileSync(join(outdir, "index.js"), entry);

  const command = join(outdir, "cli.js");
  await build({ ...FOR_NODE, entryPoints: [join(ROOT, "src/cli/launch.ts")], outfile: command, format: "esm" });
  chmodSync(command, 0o755);
  await saveBytecode(command);
  return [metafile, await bundleConsole(ROOT, join(chunks, "console"))];
}

/** esbuild splits only ES modules, but scripts with saved bytecode load faster than modules from Node's compile cache. */
async function writeAsCommonJs({ path, text }: OutputFile): Promise<void> {
  const { code } = await transform(text, {
    ...FOR_NODE,
    format: "cjs",
    minifySyntax: true,
    minifyWhitespace: true,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: `"use strict";${text.includes("import.meta.url") ? 'const __url=require("node:url").pathToFileURL(__filename).href;' : ""}`,
    logLevel: "error",
  });
  writeFileSync(path, code);
}
