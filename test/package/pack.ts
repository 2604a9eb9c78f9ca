import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "../../scripts/bundle.ts";
import { run } from "../lab/components/process.ts";

const NOT_SOURCE = ["node_modules", "dist", ".git"];

/** The checkout as it is now, without what was built or installed. Packing builds, and must leave `dist` alone. */
export function copyCheckout(folder: string): string {
  const copy = join(folder, "source");
  cpSync(ROOT, copy, { recursive: true, filter: (path) => !NOT_SOURCE.includes(basename(path)) });
  return copy;
}

/** Runs `npm pack` on a copy, and gives the tarball's path. */
export async function pack(folder: string): Promise<string> {
  const copy = copyCheckout(folder);
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const printed = await npm(["pack", "--pack-destination", folder], copy);
  return join(folder, printed.trim().split("\n").at(-1) ?? "");
}

/** Makes a new project in `folder` with the package installed from `source`. */
export async function installInto(folder: string, source: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{"name":"consumer","private":true,"type":"module"}');
  await npm(["install", "--engine-strict", source], folder);
}

export function npm(args: string[], cwd: string): Promise<string> {
  // `npm run` hands its own project's place down in these, and a user's shell has none of them.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package_|lifecycle_|config_local_prefix)|NODE_ENV$)/.test(name),
    ),
  );
  return run(["npm", ...args, "--no-audit", "--no-fund", "--prefer-offline"], { cwd, env, inheritEnv: false });
}
