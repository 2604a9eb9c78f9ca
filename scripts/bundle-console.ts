import { build, type Metafile } from "esbuild";

/** Bundles the console's page, with its fonts and icons, into a folder that the server reads. */
export async function bundleConsole(root: string, outdir: string): Promise<Metafile> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["console/index.html", "console/icon.svg", "console/main.tsx", "console/main.css"],
    outdir,
    bundle: true,
    format: "esm",
    target: ["chrome123", "firefox122", "safari17.5"],
    minify: true,
    metafile: true,
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    assetNames: "[name]",
    logLevel: "warning",
  });
  return metafile;
}
