import { readTree } from "../paths/read.ts";
import { remove, write, writeInto } from "../paths/write.ts";
import { harmless, high, probes, reads, readsTrees, runs, when } from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { brief } from "../value.ts";

const tarAction: Rule = (call, members) => {
  const archive = call.value("-f", "--file") ?? "-";
  const folder = call.value("-C", "--directory") ?? ".";
  if (/^[^/]*:/.test(archive)) call.note("high", "uses an archive on another host");
  if (call.has("-x", "--extract", "--get")) {
    if (call.isOn("-O", "--to-stdout")) reads(call, [archive, ...members]);
    else writeInto(call, call.has("-P", "--absolute-names") ? "/" : folder, "unpacks files");
  } else if (call.has("-c", "--create", "-r", "--append", "-u", "--update")) {
    const paths = members.map((member) => (/^[/~]/.test(member) ? member : `${folder}/${member}`));
    readsTrees(call, paths);
    if (call.has("--remove-files")) for (const path of paths) remove(call, path, true);
    if (archive === "-") return;
    call.note("low", `packs files into ${brief(archive)}`);
    write(call, archive, "copy");
  } else probes(call, [archive]);
};

const tar = (): Spec => ({
  respell: withDashes,
  options: `-c -x -t -r -u -d -z -j -J -a -v -p -P -h -k -m -o -O -S -f= -C= -X= --create --extract --get --list --append --update --diff --compare --gzip --bzip2 --xz --zstd
    --verbose --file= --directory= --exclude= --exclude-from= --exclude-vcs --strip-components= --wildcards --to-stdout --absolute-names --remove-files --one-file-system
    --preserve-permissions --no-same-owner --numeric-owner --ignore-failed-read --keep-old-files --warning= --totals --full-time --utc --gunzip --lzma --lzip --auto-compress --dereference --sparse --acls --xattrs --no-recursion
    --anchored --no-anchored --occurrence? --newer-mtime= --sort= --owner= --group= --skip-old-files`,
  flags: {
    "-I= -F= --use-compress-program= --to-command= --checkpoint-action= --rsh-command= --info-script=": runs,
    "-T= --files-from=": high("packs the files that {} lists"),
  },
  closed: true,
  does: tarAction,
});

/** In tar's old form the first word holds the flags, and their values follow in order. */
function withDashes([first = "-", ...rest]: string[]): string[] {
  const flags = /^[a-zA-Z]+$/.test(first)
    ? [...first].flatMap((letter) => [`-${letter}`, ...(/[fCXTIFb]/.test(letter) ? rest.splice(0, 1) : [])])
    : [first];
  return [...flags, ...rest];
}

const compress: Rule = (call, files) => {
  const expands = /^(gun|bun|un)/.test(call.name) || call.has("-d", "--decompress");
  if (call.isOn("-l", "-t", "--list", "--test")) probes(call, files);
  else if (call.isOn("-c", "--stdout", "--to-stdout") || files.length === 0) reads(call, files);
  else {
    const keeps = call.has("-k", "--keep") && !call.has("-f", "--force", "-r", "--recursive");
    for (const file of files) {
      readTree(call, file);
      write(call, expands ? file.replace(/\.\w+$/, "") : `${file}.gz`, "create");
      if (!keeps)
        remove(call, file, call.has("-r", "--recursive"), expands ? "unpacks and deletes" : "compresses and deletes");
    }
  }
};

export const archives: Family = {
  "tar bsdtar gtar": tar,
  "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd pigz lz4": () => ({
    options: "-c -d -l -t -k -v -q -f -1 -6 -9 -S= -T= --stdout --to-stdout --decompress --list --test --keep",
    flags: { "-o=": (call, [path = ""]) => write(call, path) },
    does: compress,
  }),
  zipinfo: () => probes,
  unzip: () => ({
    options: "-o -n -q -j -d= -P=",
    instead: { "-l -t -v -Z -z": probes, "-p -c": reads },
    does: (call) => writeInto(call, call.value("-d") ?? ".", "unpacks files"),
  }),
  zip: () => ({
    options: "-r -q -j -v -y -9 -x",
    closed: true,
    does: (call, [archive = "", ...paths]) => {
      readsTrees(call, paths);
      write(call, archive, "copy");
    },
  }),
  "7z 7za jar cpio": () =>
    when(
      (call) => /^(l|t|-?tv?f)$/.test(call.args[0] ?? ""),
      harmless,
      high("packs or unpacks files, over any of the same names"),
    ),
};
