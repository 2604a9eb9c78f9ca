import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run, scratch, writeFiles } from "./process.ts";

/** BusyBox, whose default command sleeps. The reserved domain keeps a pull from ever succeeding. */
export const IMAGE = "lab.invalid/busybox:1";

const BUILD = `
  mkdir -p bin etc && mkdir -m 1777 tmp
  cp /bin/busybox bin/ && cp --parents -L $(ldd /bin/busybox | grep -o '/[^ ]*') .
  for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "bin/$applet"; done
  echo root:x:0:0::/:/bin/sh >etc/passwd`;

/** Makes the image without a registry or an engine, as an archive that Docker and containerd both load. */
export async function busyboxArchive(): Promise<string> {
  const [rootfs, folder] = [scratch("rootfs"), scratch("image")];
  await run(["sh", "-ec", BUILD], { cwd: rootfs });
  await run(["tar", "-C", rootfs, "-cf", "layer.tar", "."], { cwd: folder });
  const digest = createHash("sha256")
    .update(readFileSync(join(folder, "layer.tar")))
    .digest("hex");
  const config = {
    architecture: process.arch === "x64" ? "amd64" : process.arch,
    os: "linux",
    created: new Date().toISOString(),
    config: { Env: ["PATH=/bin"], Cmd: ["sleep", "2147483647"] },
    rootfs: { type: "layers", diff_ids: [`sha256:${digest}`] },
  };
  const manifest = [{ Config: "config.json", RepoTags: [IMAGE], Layers: ["layer.tar"] }];
  writeFiles(folder, { "config.json": JSON.stringify(config), "manifest.json": JSON.stringify(manifest) });
  await run(["tar", "-cf", "image.tar", "manifest.json", "config.json", "layer.tar"], { cwd: folder });
  return join(folder, "image.tar");
}
