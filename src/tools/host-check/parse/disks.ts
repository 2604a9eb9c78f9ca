import type { Disk } from "../report.ts";

// A device's name may have spaces, and so may a mount point. BSD's df puts inodes after the usual columns.
const DF_ROW = /^(.*?) +(\d+) +\d+ +(-?\d+) +(\d+)%(?: +\d+ +\d+ +(\d+)%)? +(\/.*)$/;
/** Always full, by design. */
const NOT_STORAGE = /^(devfs|fdescfs|procfs|map .*)$/;

/** Each answer is `df -Pk`, the line `inodes`, and `df -Pi`. Each mount is `STATE TYPE FOLDER`. */
export function parseDisks(answers: string[][], mounts: string[]): Disk[] {
  const facts = new Map(
    mounts.map((line) => {
      const [state, type, ...folder] = line.split(" ");
      return [folder.join(" "), { type, forced_read_only: state === "ro" }];
    }),
  );
  const disks = new Map<string, Disk>();
  for (const lines of answers) {
    let inodes = false;
    for (const line of lines) {
      inodes ||= line === "inodes";
      const [, device = "", size, free, used, bsdInodes, mount] = DF_ROW.exec(line) ?? [];
      if (!mount || size === "0" || NOT_STORAGE.test(device)) continue;
      const known = disks.get(mount);
      if (inodes && known) known.inodes_used_percent = Number(bsdInodes ?? used);
      if (inodes) continue;
      disks.set(mount, {
        mount,
        size_bytes: Number(size) * 1024,
        free_bytes: Math.max(0, Number(free)) * 1024,
        used_percent: Number(used),
        forced_read_only: false,
        ...facts.get(mount),
      });
    }
  }
  return [...disks.values()].sort((a, b) => b.used_percent - a.used_percent);
}
