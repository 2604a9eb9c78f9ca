// Programs that reach another host, or copy files to and from one.
import { read, readTree } from "../paths/read.ts";
import { alias, baseName, locate } from "../paths/resolve.ts";
import { remove, write, writeInto } from "../paths/write.ts";
import { Call } from "../program/call.ts";
import { appends, dryRun, harmless, high, obeys, runs, secret, when, writes } from "../program/rules.ts";
import type { Family, Rule } from "../program/spec.ts";
import { Scope } from "../shell/scope.ts";
import { brief, couldBeFlag, isLiteral, UNKNOWN, WORDS } from "../value.ts";
import { destinations } from "./files.ts";

const REMOTE = /^(?:\w+:\/\/)?(?:[^@/:]*@)?(\[[^\]]*\]|[^:/]+)::?(.*)$/s;
const HARMLESS_OPTION =
  /^(ConnectTimeout|ConnectionAttempts|BatchMode|StrictHostKeyChecking|ServerAlive\w+|LogLevel|Port|User|IdentityFile|IdentitiesOnly|PreferredAuthentications|\w+Authentication|RequestTTY|Compression|AddressFamily|CheckHostIP|\w*Algorithms|Ciphers)[= ]|^UserKnownHostsFile[= ]\/dev\/null$|^(ControlMaster|ControlPath|ForwardAgent)[= ](no|none)$/i;

function reachesHost(call: Call, destination: string): void {
  const host = destination
    .replace(/^ssh:\/\//, "")
    .replace(/^.*@/s, "")
    .replace(/^([^:]*):\d+$/, "$1");
  call.reaches("host", isLiteral(host) ? host : null);
  if (/[\ufdd0-\ufdd8].*\.[a-z]+$/.test(host)) call.note("high", "puts data from this machine into a host name");
}

const SSH_FLAGS: Record<string, Rule> = {
  "-o=": (call, [option = ""]) => {
    if (!HARMLESS_OPTION.test(option)) high("sets {}, which can run a program or lead elsewhere")(call, [option]);
    if (/^\w+Command[= ]/i.test(option)) call.runScript(option.replace(/^\w+[= ]/, ""));
  },
  "-F=": obeys,
  "-J=": (call, [jumps = ""]) => {
    for (const jump of jumps.split(",")) reachesHost(call, jump);
  },
};

const ssh: Rule = (call, [destination = "", ...words]) => {
  reachesHost(call, destination);
  if (destination.includes(WORDS)) call.note("high", "names its host in words that are known only when it runs");
  const script = words.length > 0 ? words.join(" ") : call.stdin;
  if (script === undefined) high("opens a session on {}")(call, [destination]);
  else
    call.wrapScript(script, {
      elsewhere: true,
      own: call.args.slice(0, call.args.length - words.length),
      ...(words.length === 0 && { stdin: undefined }),
    });
  if (
    words.length > 0 &&
    call.stdin !== undefined &&
    !isLiteral(call.stdin) &&
    /\b(cat|tee|dd|tar|nc|gzip)\b/.test(words[0] ?? "")
  ) {
    high("sends data from this machine to {}")(call, [destination]);
  }
};

/** Judges a path on another machine as if this command stood there. */
function overThere(call: Call, judge: (there: Call) => void): void {
  const there = new Call({ ...call.frame, elsewhere: true, scope: new Scope() }, call.text, call.name, []);
  judge(there);
  if (there.risk !== "safe") call.note(there.risk, there.toPart().reason);
  call.revealsCredentials ||= there.revealsCredentials;
}

/** A copy in which either side may be `place:path`. */
export function copiesAcross(call: Call, operands: string[], place: "host" | "container"): void {
  const remote = (word: string): RegExpExecArray | null =>
    REMOTE.exec(place === "container" ? word.replace(/^[\w-]+\/(?=[\w.-]+:)/, "") : word);
  const target = operands.at(-1) ?? "";
  const to = remote(target);
  const deletes = call.given.some(({ name }) => name.startsWith("--del"));
  if (operands.some(couldBeFlag)) call.note("high", "copies to or from a place that is known only when it runs");
  for (const word of place === "host" ? operands : []) {
    const host = remote(word)?.[1];
    if (host !== undefined) reachesHost(call, host);
  }
  if (operands.length < 2) return;

  for (const source of operands.slice(0, -1)) {
    const from = remote(source);
    if (from) overThere(call, (there) => readTree(there, from[2] || "~"));
    else readTree(call, source);
    if (call.has("--remove-source-files")) high("deletes what it has copied from {}")(call, [source]);
    // With a slash at its end, rsync copies what is in the folder.
    const spills = /\/\.$/.test(source) || (call.name === "rsync" && source.endsWith("/"));
    const landing = (folder: string): string => (spills ? folder : `${folder}/${baseName(from?.[2] ?? source)}`);
    if (to) {
      call.note("high", `copies ${brief(source)} to ${brief(target)}`);
      overThere(call, (there) =>
        deletes ? remove(there, landing(to[2] || "~"), true) : write(there, to[2] || "x", "create"),
      );
    } else if (target !== "-") {
      call.note("medium", `copies ${brief(source)} to ${brief(target)}`);
      if (deletes) remove(call, landing(target), true, "deletes what the source lacks from");
      if (spills || call.has("-R", "--relative", "--files-from")) writeInto(call, target, "copies files");
      else for (const [, path] of destinations(call, [from?.[2] ?? source, target])) write(call, path, "copy");
      alias(call.frame, locate(call.frame, target));
    }
  }
}

function asksHaproxy({ args, stdin = "" }: Call): boolean {
  const ends = args.map((word) =>
    /^(-|stdio)$/i.test(word) ? "-" : /^(unix(-connect)?:)?\/[\w/.-]*haproxy[\w/.-]*$/i.test(word) ? "socket" : word,
  );
  return ends.sort().join() === "-,socket" && /^show (stat|info|servers state|backend|pools)( [\w-]+)*\n?$/.test(stdin);
}

export const transfer: Family = {
  "ssh autossh": () => ({
    options: "-4 -6 -a -C -k -n -q -T -t -v -x -i= -l= -p= -c= -m= -b= -e=",
    flags: {
      ...SSH_FLAGS,
      "-L= -R= -D= -W= -w= -N -f -A -X -Y": high("opens a tunnel, or lends this machine's keys or display"),
      "-E=": appends,
    },
    instead: { "-G -V": harmless },
    stopAt: 2,
    does: ssh,
  }),
  scp: () => ({
    options: "-3 -4 -6 -B -C -O -p -q -r -v -i= -P= -l= -c=",
    flags: { ...SSH_FLAGS, "-S= -D=": runs },
    closed: true,
    does: (call, operands) => copiesAcross(call, operands, "host"),
  }),
  rsync: () => ({
    options: `-a -v -z -r -l -p -t -g -o -D -h -P -u -c -i -q -x -H -A -X -S -W -R -L -m -f= --archive --verbose --compress --recursive --progress --partial
      --human-readable --stats --info= --exclude= --include= --exclude-from= --filter= --checksum --update --ignore-existing --itemize-changes --bwlimit=
      --timeout= --numeric-ids --links --perms --times --owner --group --hard-links --acls --xattrs --sparse --quiet --one-file-system --max-size= --min-size= --existing --size-only --relative --files-from= --delete --del --delete-after --delete-before --delete-during --delete-excluded --remove-source-files`,
    flags: {
      "-e= --rsh=": when((_, [shell = ""]) => /^ssh( -[pi] ?[\w./~-]+)*$/.test(shell), harmless, runs),
      "--rsync-path=": runs,
      "--log-file=": appends,
    },
    instead: {
      "-n --dry-run --list-only": (call, operands) => {
        dryRun(call, operands);
        for (const host of operands.map((word) => REMOTE.exec(word)?.[1]))
          if (host !== undefined) reachesHost(call, host);
      },
    },
    closed: true,
    does: (call, operands) => copiesAcross(call, operands, "host"),
  }),
  socat: () => when(asksHaproxy, harmless, high("moves data between {}, or runs a program")),
  "sftp ftp lftp ssh-copy-id mosh": () => high("moves data or opens a session over the network ({})"),
  "pdsh pssh parallel-ssh clush": () => ({
    options: "-w= -h= -H= -g= -l= -t= -i -a -b -P",
    stopAt: 1,
    does: (call, words) => {
      call.reaches("host", null);
      call.wrapScript(words.join(" ") || UNKNOWN, { elsewhere: true });
    },
  }),
  "ssh-keygen": () => ({
    options: "-f= -E= -v -t= -b= -C= -N=",
    instead: { "-l -L -F= -y": harmless },
    closed: true,
    does: (call) => {
      call.note("high", "makes or changes an SSH key");
      writes(call, call.values("-f"));
    },
  }),
  "ssh-add": () => ({ instead: { "-l -L": harmless }, closed: true, does: high("changes the keys in the SSH agent") }),
  rclone: () => ({
    style: "exact",
    verbs: {
      "ls lsd lsl lsf lsjson size about listremotes version check tree": harmless,
      config: secret("shows or changes the credentials of remotes"),
      cat: (call, [path = ""]) => read(call, path.replace(/^[^:/]*:/, "/")),
      "copy copyto sync move delete purge": {
        instead: { "-n --dry-run": dryRun },
        does: high("copies, overwrites or deletes files ({})"),
      },
    },
  }),
  "restic borg": () => ({
    options: "-r= --repo= --json",
    flags: { "--password-command= --rsh= -o=": runs },
    verbs: { "snapshots stats ls list info version": harmless },
  }),
};
