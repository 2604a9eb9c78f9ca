import { guess, read, readTree } from "../paths/read.ts";
import { locate } from "../paths/resolve.ts";
import type { Call } from "../program/call.ts";
import {
  all,
  appends,
  edits,
  endless,
  harmless,
  has,
  high,
  on,
  printsNumbers,
  probes,
  reads,
  readsTrees,
  runs,
  safe,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import {
  asGlob,
  brief,
  EVERY,
  isLiteral,
  isUnknown,
  literal,
  NAME,
  NUMBER,
  namesSecret,
  SETTINGS,
  SOME,
  STAR,
  UNKNOWN,
} from "../value.ts";

/** A search for these words alone is a search for credentials. */
const HUNTS =
  /(^|\|)\W*(?!\w*(proxy|cgi|wsgi|grpc)_pass)(\w*_)?(pass(word|wd)?|secret(?!Name|Ref|KeyRef)\w*|token|api.?.?key|credentials?|private.key|aws_\w*key\w*|AKIA\S*|BEGIN.*(PRIVATE|RSA).*|requirepass)\W*($|\|)/i;
/** An address, a host name or a setting's name, none of which is part of a key or a password hash. */
const SETTING = /^(\d+(\\?\.\d+){3}|[a-z]+(_[a-z]+)+|[\w-]+(\\?\.[\w-]+)*\\?\.(com|net|org|io|internal|local))$/;
const LOGS =
  /(^|\/)logs?(\/|$)|\.(log|out|md)(\.|$)|^\/etc\/(pam\.d|ssh|login\.defs|security|nsswitch)|^\/usr\/share\//;

/** Some of the paths that a pattern stands for are no longer all that is in their folder. */
function narrowed(paths: string): string {
  return paths.replaceAll(EVERY, `${SOME}/${STAR}`).replaceAll(`/${STAR}`, `/${STAR}${NAME}`);
}

/** It prints some of its input's lines, in some order. */
const passesLines: Rule = (call, files) => {
  reads(call, files);
  const input = files.length === 0 ? (call.stdin ?? UNKNOWN) : UNKNOWN;
  call.prints(isLiteral(input) ? input + UNKNOWN : call.name === "sort" ? input : narrowed(input));
};

/** It prints pieces of its input, so numbers stay numbers. */
export const passesPieces: Rule = (call, files) => {
  reads(call, files);
  call.prints(
    files.length === 0 && /^[\ufdd4\ufdd7\ufdd8]$/.test(call.stdin ?? "") ? (call.stdin ?? UNKNOWN) : UNKNOWN,
  );
};

const floods = all(high("prints without end, which can fill a disk"), endless);

const cat: Rule = (call, files) => {
  reads(call, files);
  if (!call.frame.bounded && files.some((file) => /^\/dev\/(zero|u?random)$/.test(file))) floods(call, files);
  if (call.given.length > 0) return;
  if (files.length === 0) call.prints(call.stdin ?? UNKNOWN);
  else if (files.every((file) => /\.pid$|^\/proc\/sys\/(fs|vm|net)\/|^\/sys\/(class|block|fs|devices)\//.test(file)))
    call.prints(NUMBER);
  else if (files.join() === "/etc/hostname") call.prints(NAME);
};

function search(call: Call, operands: string[], recursive: boolean): void {
  const given = call.values("-e", "--regexp");
  const isInline = given.length === 0 && !call.has("-f", "--file");
  const pattern = isInline ? (operands[0] ?? "") : given.join("|");
  const named = operands.slice(isInline ? 1 : 0);
  const files = named.length === 0 && recursive ? ["."] : named;
  if (
    call.isOn("-l", "-L", "-c", "-q", "--files-with-matches", "--files-without-match", "--count", "--quiet", "--files")
  ) {
    for (const file of call.has("--files") ? [] : files) guess(call, file, recursive);
    if (call.has("-c", "--count") && files.length < 2 && !recursive) call.prints(NUMBER);
    // The names found are likely to be read next.
    else if (HUNTS.test(pattern) && recursive) call.prints(`${files[0]}/${SOME}/secrets`);
    return;
  }
  const widened = call.given.some(({ name }) => /^-([vABCzf\d]|-(invert|after|before|context|null|file$))/.test(name));
  const isWordy =
    !widened && !HUNTS.test(pattern) && pattern.split(/\\?\|/).every((each) => /^[\^(]*[\w -]{4,}\)?$/.test(each));
  const isSetting = !widened && SETTING.test(pattern) && !namesSecret(pattern);
  const filters = call.values("--include", "-g", "--glob").filter((filter) => filter[0] !== "!");
  for (const file of files) {
    if (!recursive) read(call, file);
    else if (filters.length === 0)
      readTree(call, file, isSetting && /^\/etc\/?$/.test(file) ? "any" : isWordy || isSetting ? "keys" : undefined);
    else reads(call, [file, ...filters.map((filter) => `${file}/${SOME}/${asGlob(filter)}`)]);
  }
  const searched = files.filter((file) => !LOGS.test(locate(call.frame, file)) && !isUnknown(file));
  if (
    !call.has("-v") &&
    (searched.length > 0
      ? HUNTS.test(pattern)
      : call.stdin === SETTINGS && (HUNTS.test(pattern) || /\benv\b/i.test(pattern)))
  ) {
    call.reveals(`searches for ${brief(pattern)}, and so may show credentials`);
  }
  if (files.length === 0)
    (call.given.every(({ name }) => /^-[iEFvwxem]$/.test(name)) ? passesLines : passesPieces)(call, []);
}

const decode: Rule = (call, files) => {
  reads(call, files);
  const { stdin } = call;
  if (files.length > 0 || stdin === undefined || !isLiteral(stdin) || !call.has("-d", "-D", "--decode")) return;
  call.prints(literal(Buffer.from(stdin, "base64").toString()) + UNKNOWN);
};

const CONTEXT_OPTIONS = "-e= -m= -A= -B= -C= --regexp= --max-count= --after-context= --before-context= --context=";
const QUIET_OPTIONS =
  "-l -c -q -i -n -s -v -w -x -F -H -I -a -o --files-with-matches --files-without-match --count --quiet";

export const text: Family = {
  cat: () => cat,
  "tac nl zcat bzcat xzcat zstdcat lz4cat gzcat more zless zmore bat batcat od hexdump hd strings fold fmt pr expand unexpand column colrm col comm join paste cmp tsort base32 basenc zdiff zcmp ts ccze lzcat look ul":
    () => reads,
  rev: () => (call, files) => {
    reads(call, files);
    if (files.length === 0 && call.stdin && isLiteral(call.stdin))
      call.prints([...call.stdin.trim()].reverse().join("") + UNKNOWN);
  },
  base64: () => ({
    options: "-d -D --decode -w= --wrap=",
    flags: { "-o= --output=": writes },
    guarded: false,
    does: decode,
  }),
  less: () => ({
    flags: {
      "-o= -O= --log-file= --LOG-FILE=": writes,
      "-k= --lesskey-file= --lesskey-src=": high("loads key bindings from {}"),
    },
    does: (call, words) => {
      if (words.includes("+F")) call.neverEnds();
      if (words.some((word) => /^\+(?![FGg\d]+$|\/[\w ]+$)/.test(word)))
        call.note("high", "runs a command of less, which can start a shell");
      reads(call, words);
    },
  }),
  head: () => ({ options: "-n= -c= --lines= --bytes=", does: when(has("-c --bytes"), passesPieces, passesLines) }),
  "tail tailf": () => ({
    options: "-n= -c= -s= --lines= --bytes= --pid= --sleep-interval=",
    flags: { "-f -F --follow?": endless },
    does: when(has("-c --bytes"), passesPieces, passesLines),
  }),
  cut: () => ({
    options: "-d= -f= -c= -b= --delimiter= --fields= --characters= --bytes= --output-delimiter=",
    does: passesPieces,
  }),
  tr: () => (call, sets) => {
    const isTidying = call.has("-d", "-s") ? sets.length === 1 : /^[ ,]$|^\\n$/.test(sets[1] ?? "");
    if (isTidying) passesPieces(call, []);
  },
  sort: () => ({
    options:
      "-k= -t= -S= -T= --key= --field-separator= --buffer-size= --temporary-directory= --parallel= --sort= --check?",
    flags: { "-o= --output=": writes, "--compress-program=": runs, "--files0-from= --random-source=": reads },
    does: (call, files) => {
      passesLines(call, files);
      const output = call.value("-o", "--output");
      if (output !== undefined && files.includes(output)) edits(call, [output]);
    },
  }),
  uniq: () => ({
    options: "-f= -s= -w= --skip-fields= --skip-chars= --check-chars=",
    guarded: true,
    does: all(on(0, 1, when(has("-c --count"), reads, passesLines)), on(1, undefined, writes)),
  }),
  shuf: () => ({
    options: "-n= -i= --head-count= --input-range=",
    flags: { "-o= --output=": writes },
    does: when(has("-e"), harmless, passesLines),
  }),
  iconv: () => ({ options: "-f= -t= --from-code= --to-code=", flags: { "-o= --output=": writes }, does: reads }),
  xxd: () => ({
    style: "single",
    options: "-l= -s= -c= -g= -o= -n= -len= -seek= -cols=",
    guarded: true,
    does: all(on(0, 1, reads), on(1, undefined, writes)),
  }),
  wc: () => ({
    flags: { "--files0-from=": reads },
    does: all(
      probes,
      when((_, files) => files.length === 0, printsNumbers, harmless),
    ),
  }),
  "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum shasum": () => probes,
  "grep egrep fgrep zgrep zegrep zfgrep bzgrep xzgrep zstdgrep rgrep": () => ({
    options: `${CONTEXT_OPTIONS} ${QUIET_OPTIONS} -L -r -R -E -P -h -Z -z -d= -D= --include= --exclude= --exclude-dir= --label= --directories= --recursive --dereference-recursive`,
    flags: { "-f= --file=": reads },
    does: (call, operands) =>
      search(
        call,
        operands,
        call.name === "rgrep" || call.has("-r", "-R", "--recursive", "--dereference-recursive", "-d", "--directories"),
      ),
  }),
  "rg ag ack": () => ({
    style: "exact",
    options: `${CONTEXT_OPTIONS} ${QUIET_OPTIONS} -g= -t= -T= -r= -j= -M= --glob= --type= --replace= --files`,
    flags: { "-f= --file=": reads, "--pre= --pager= --hostname-bin=": runs },
    does: (call, operands) => search(call, operands, call.stdin === undefined || operands.length > 1),
  }),
  "diff colordiff": () => ({
    options: "-I= -x= -X= -U= -C= -W= -L= -F= -r -u -N -q --brief --exclude= --label=",
    flags: { "--from-file= --to-file=": readsTrees },
    does: when((call) => call.isOn("-q", "--brief"), probes, readsTrees),
  }),
  sdiff: () => ({ options: "-w=", flags: { "-o= --output=": writes, "--diff-program=": runs }, does: reads }),
  tee: () => (call, files) => {
    (call.has("-a", "--append") ? appends : writes)(call, files);
    call.prints(call.stdin ?? UNKNOWN);
  },
  sponge: () => writes,
  pv: () => ({ options: "-p -t -e -r -b -a -l -q -s= -L= -N=", closed: true, does: reads }),
  "split csplit": () => ({
    options: "-a= -b= -C= -l= -n= -t= -f= --bytes= --lines= --number= --prefix=",
    flags: { "--filter=": runs },
    does: (call, [file = "-", prefix = "x"]) => {
      read(call, file);
      writes(call, [`${call.name === "split" ? prefix : (call.value("-f", "--prefix") ?? "xx")}${NAME}`]);
    },
  }),
  "dos2unix unix2dos patch ed ex vi vim view nvim nano emacs": () => all(high("edits {}"), edits),
  xmllint: () => ({
    style: "single",
    options: "-xpath=",
    flags: { "-o= -output=": writes, "-shell": high("runs commands from its input") },
    does: reads,
  }),
  envsubst: () => (call) => call.reveals("fills in variables from the environment, and some may be credentials"),
  "seq expr factor nproc": () => (call) =>
    call.prints(call.args.every((word) => /^([-+*/%.\d\ufdd7]+|-w|--all)$/.test(word)) ? NUMBER : UNKNOWN),
  "bc numfmt cal ncal units": () => safe,
  yes: () => when((call) => call.frame.forked, harmless, floods),
  "man apropos whatis": () => ({ options: "-k -f -w -a -s= -S= -L=", closed: true, does: safe }),
};
