import { classOf } from "../paths/classes.ts";
import { read, readTree } from "../paths/read.ts";
import { alias, baseName, inspect, locate } from "../paths/resolve.ts";
import { changeAccess, edit, remove, write, writeInto } from "../paths/write.ts";
import type { Call } from "../program/call.ts";
import {
  all,
  creates,
  edits,
  harmless,
  has,
  high,
  medium,
  on,
  printsNumbers,
  probes,
  reads,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { brief, EVERY, FRESH, isGlob, isLiteral, isUnknown, NAME, UNKNOWN } from "../value.ts";

const RECURSIVE = ["-r", "-R", "--recursive"];
const BACKUP_SUFFIX = /^[._-](bak|backup|orig|old|save|\d|[\ufdd7\ufdd8])[\w.\ufdd7\ufdd8-]*$/;

function isOrdinary(call: Call, path: string): boolean {
  return /^(ordinary|temporary)$/.test(classOf(call.frame, locate(call.frame, path)));
}

/** Pairs each source with the path that it will have, looking at whether the last operand is a folder. */
export function destinations(call: Call, operands: string[]): [string, string][] {
  const named = call.name === "rsync" ? undefined : call.value("-t", "--target-directory");
  const target = named ?? operands.at(-1) ?? "";
  const sources = named === undefined ? operands.slice(0, -1) : operands;
  const path = locate(call.frame, target);
  const looksLikeFolder =
    /(^|\/)\.{0,2}$/.test(target) || /^(\/(var\/)?tmp|~|\/root)$/.test(path) || path === call.frame.scope.home;
  const isFolder =
    !call.has("-T", "--no-target-directory") &&
    (named !== undefined ||
      looksLikeFolder ||
      sources.length > 1 ||
      inspect(call.frame, target, "write")?.type === "directory");
  return sources.map((source) => [
    source,
    isFolder ? `${target}/${/\/\.$/.test(source) ? "." : baseName(source)}` : target,
  ]);
}

function place(call: Call, source: string, target: string): void {
  const keeps = call.isOn("-n", "--no-clobber") && !call.has("-f", "--force", "-i");
  // A backup beside its original is read by nothing, unless the folder's files are all loaded.
  const isBackup =
    target.startsWith(source) &&
    BACKUP_SUFFIX.test(target.slice(source.length)) &&
    !/(\.d|enabled|cron\.\w+|manifests)\/[^/]*$/.test(locate(call.frame, target));
  const isNew =
    !call.frame.report.context.inspect ||
    !isLiteral(target) ||
    inspect(call.frame, target, "write")?.type === "missing";
  if (isBackup && isNew && classOf(call.frame, locate(call.frame, target)) === "system") return;
  write(call, target, keeps || (isBackup && isNew) ? "create" : "copy");
}

const copy: Rule = (call, operands) => {
  const recursive = call.has(...RECURSIVE, "-a", "--archive");
  for (const [source, target] of destinations(call, operands)) {
    call.note("medium", `copies ${brief(source)} to ${brief(target)}`);
    if (recursive) readTree(call, source);
    else read(call, source);
    if (/^\/dev\/(null|zero|u?random|stdin)$/.test(source)) edit(call, target, "wipes the content of");
    if (call.has("-s", "-l", "--link", "--symbolic-link")) linkTo(call, source);
    if (call.has("--parents") || (recursive && baseName(target) === "."))
      writeInto(call, operands.at(-1) ?? ".", "copies files");
    else place(call, source, target);
    if (recursive || call.has("-s", "-l", "-P", "-d")) alias(call.frame, target, source);
  }
};

const move: Rule = (call, operands) => {
  for (const [source, target] of destinations(call, operands)) {
    call.note("medium", `moves ${brief(source)} to ${brief(target)}`);
    const from = locate(call.frame, source);
    const isTemporary = classOf(call.frame, from) === "temporary";
    // Whatever uses a path under /srv or /opt stops working when it goes.
    const inUse = /^\/(srv|opt|data|mnt|app)\b/.test(from) && !/\.(log|txt|md|csv|gz|tgz|zip|bak|old)$/.test(from);
    const vanishes = target === "/dev/null" || from.endsWith(EVERY) || (isGlob(from) && !isTemporary);
    const isHome =
      from === call.frame.scope.home ||
      /^(~|\/home\/[^/]+|\/var\/log\/[^/.]+)$|\/\.(config|local(\/state)?)$/.test(from);
    if (inUse || vanishes || isHome || isUnknown(from) || !isOrdinary(call, source))
      remove(call, source, true, "moves away");
    place(call, source, target);
    alias(call.frame, target, source);
  }
};

function linkTo(call: Call, source: string): void {
  if (classOf(call.frame, locate(call.frame, source)) === "own") edit(call, source, "links to");
  else readTree(call, source);
}

const link: Rule = (call, operands) => {
  for (const [source, target] of destinations(
    call,
    operands.length === 1 && !call.has("-t") ? [...operands, "."] : operands,
  )) {
    linkTo(call, source);
    call.note("medium", `links ${brief(target)} to ${brief(source)}`);
    write(call, target, call.has("-f", "--force") ? "replace" : "create");
    if (call.has("-f", "--force") && call.has("-n", "--no-dereference")) write(call, operands.at(-1) ?? target);
    alias(
      call.frame,
      target,
      /^[/~]/.test(source) || !call.has("-s", "--symbolic") ? source : `${target}/../${source}`,
    );
  }
};

const chmod: Rule = (call, operands) => {
  // A mode such as -x looks like a flag.
  const dashed = call.args.find((word) => /^-[rwxXst]+$/.test(word));
  const [mode = "", ...paths] = dashed
    ? [dashed, ...operands]
    : call.has("--reference")
      ? [UNKNOWN, ...operands]
      : operands;
  const recursive = call.has("-R", "--recursive");
  const opens =
    /^0*([1-7]\d{3}|\d\d[2367])$|[+=][rwxX]*s|(^|,)([ug]*[oa][ugoa]*|)[+=][rxX]*w/.test(mode) || !isLiteral(mode);
  const locks = /^0*([0-3]\d\d|\d\d?)$|(^|,)([go]*[ua][ugoa]*|)(-\w*[rx]|=(,|$))/.test(mode);
  const tightens = /^0?[467]00$|^(go|og|o|g)-[rwx]+$/.test(mode);
  for (const path of paths) {
    const kind = changeAccess(call, path, recursive);
    const isConfig =
      kind === "system" &&
      /^\/etc\/(?!passwd|group).*/.test(locate(call.frame, path)) &&
      /^0?(644|640|664|755)$/.test(mode);
    const isRoutine =
      kind === "ordinary" ||
      (!recursive && (isConfig || (tightens && (kind === "credential" || path.includes(".ssh")))));
    const isBlunt = recursive && /^\d+$/.test(mode);
    call.note(
      isRoutine && !opens && !locks && !isBlunt ? "medium" : "high",
      `sets the mode of ${brief(path)} to ${brief(mode)}`,
    );
  }
};

function changesOwner(skip: number, what: string): Rule {
  return (call, operands) => {
    const recursive = call.has("-R", "--recursive");
    for (const path of operands.slice(call.has("--reference") ? 0 : skip)) {
      const isRoutine =
        changeAccess(call, path, recursive) === "ordinary" && !recursive && /^ch(own|grp)$/.test(call.name);
      call.note(
        isRoutine ? "medium" : "high",
        `changes the ${what} of ${brief(path)}${recursive ? " and everything below" : ""}`,
      );
    }
  };
}

const deletes: Rule = (call, paths) => {
  for (const path of paths.length > 0 ? paths : [UNKNOWN]) remove(call, path, call.has(...RECURSIVE));
};

function ruins(verb: string): Rule {
  return (call, paths) => {
    for (const path of paths) edit(call, path, verb);
  };
}

const dd: Rule = (call, words) => {
  const operand = (name: string): string[] =>
    words.filter((word) => word.startsWith(`${name}=`)).map((word) => word.slice(name.length + 1));
  const discards = operand("of").join() === "/dev/null";
  (discards ? probes : reads)(call, operand("if"));
  writes(call, operand("of"));
  if (!discards && operand("of").length > 0)
    call.note(operand("count").length > 0 ? "medium" : "high", "copies raw data, which can fill a disk");
};

const list: Rule = (call, paths) => {
  const [path = ""] = paths;
  // Names in a folder can be any text, but paths given in full are printed as they are.
  if (paths.length > 1 || !call.given.every(({ name }) => /^-[1AdtrS]$/.test(name))) return;
  if (isGlob(path) || (call.has("-d") && path !== "")) call.prints(path);
  else if (path === "" || path === "/") call.prints(`./${EVERY}`);
};

export const files: Family = {
  "ls dir vdir": () => list,
  "du df namei lsattr getfacl getcap pathchk mountpoint locate plocate mlocate exa eza filefrag": () => ({
    flags: { "--files0-from=": reads },
    does: harmless,
  }),
  "basename dirname readlink realpath":
    () =>
    (call, [path = ""]) => {
      if (call.name === "dirname" && isLiteral(path))
        call.prints(path.replace(/\/?[^/]+\/*$/, "") || (path[0] === "/" ? "/" : "."));
      else if (call.name === "basename" && call.args.length === 1) call.prints(baseName(path));
      else if (call.name !== "basename" && /^\/proc\/[^/]+\/(exe|cwd)$/.test(path)) call.prints(`/${UNKNOWN}`);
    },
  stat: () => ({
    options: "-c= --format= --printf=",
    does: when((call) => /^%[sYXZWbhiuga]$/.test(call.value("-c", "--format") ?? ""), printsNumbers, harmless),
  }),
  file: () => ({
    flags: { "-C --compile": high("writes a compiled magic file"), "-f= -m= --files-from=": reads },
    guarded: false,
    does: probes,
  }),
  "tree ncdu": () => ({
    options: "-L= -I= -P=",
    flags: { "-o=": writes, "-R": high("writes a listing into each folder") },
    does: harmless,
  }),
  "readelf objdump nm size ldd": () =>
    when(
      (call, paths) => call.name === "ldd" && paths.some((path) => /^\/tmp\//.test(path)),
      high("may run {}"),
      probes,
    ),
  cp: () => ({
    options:
      "-t= -S= -n -a -r -R -p -v --target-directory= --suffix= --no-clobber --recursive --archive --link --symbolic-link --parents",
    guarded: true,
    does: copy,
  }),
  mv: () => ({ options: "-t= -S= -n -v --target-directory= --suffix= --no-clobber", guarded: true, does: move }),
  "ln link": () => ({
    options: "-t= -S= --target-directory= --force --symbolic --no-dereference",
    guarded: true,
    does: link,
  }),
  install: () => ({
    options: "-m= -o= -g= -t= -d -D -v -p --mode= --owner= --group= --directory --target-directory=",
    closed: true,
    does: all(
      when(has("-d --directory"), creates, copy),
      when((call) => /^0*[1-7]\d{3}$|s/.test(call.value("-m", "--mode") ?? ""), high("sets a special mode"), harmless),
    ),
  }),
  "rm unlink rmdir trash trash-put srm": () => ({ options: "--recursive", does: deletes }),
  "shred wipe": () => ({ options: "-n= -s= --iterations= --size=", does: ruins("destroys") }),
  truncate: () => ({ options: "-s= -r= --size= --reference=", does: ruins("cuts off the content of") }),
  fallocate: () => ({
    options: "-l= -o= --length= --offset=",
    does: all(high("takes up or discards disk space in {}"), writes),
  }),
  "rename rename.ul": () => on(1, undefined, edits),
  mkdir: () => ({
    options: "-m= --mode=",
    does: (call, paths) => {
      for (const path of paths) {
        const isInert = /^(system|code|credential)$/.test(classOf(call.frame, locate(call.frame, path)));
        (isInert ? medium("creates the folder {}") : creates)(call, [path]);
      }
    },
  }),
  "touch mkfifo": () => ({
    options: "-d= -t= -r= -m? --date= --reference=",
    does: all(creates, when(has("-d -t -r --date --reference"), medium("changes the times of {}"), harmless)),
  }),
  mktemp: () => ({
    options: "-p= --tmpdir? --suffix=",
    does: (call, [template]) => {
      const folder =
        call.value("-p", "--tmpdir") ?? (template === undefined || call.has("-t", "--tmpdir") ? "/tmp" : ".");
      const name = (template ?? "tmp.XXX").replace(/X{3,}/, call.has("-u", "--dry-run") ? NAME : FRESH);
      const path = name[0] === "/" ? name : `${folder}/${name}`;
      creates(call, [path]);
      call.prints(path);
    },
  }),
  chmod: () => ({ options: "--reference= --recursive", guarded: true, does: chmod }),
  "chown chgrp": () => ({ options: "--reference= --from= --recursive", guarded: true, does: changesOwner(1, "owner") }),
  "chattr setfacl chcon restorecon setcap setfattr": () => ({
    options: "-m= -x= -t= --recursive",
    does: all(high("changes who may use {}"), changesOwner(0, "attributes")),
  }),
  dd: () => ({ guarded: true, does: dd }),
  "gcore gdb": () => secret("attaches to a process, and can read or change its memory"),
};
