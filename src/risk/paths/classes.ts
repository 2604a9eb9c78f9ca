import type { Frame } from "../frame.ts";
import { EVERY, isLiteral, replaceMarkers, SOME } from "../value.ts";
import { isCredential } from "./credentials.ts";
import { relation } from "./glob.ts";
import { ownKind } from "./own.ts";

export type PathClass =
  "sink" | "own" | "disk" | "network" | "kernel" | "code" | "credential" | "system" | "temporary" | "ordinary";

const SINK = /^\/dev\/(null|zero|stdout|stderr|tty|fd\/(\d|63))$|^\/proc\/self\/fd\/[12]$/;
const DISK =
  /^\/dev\/((sd|hd|vd|xvd|dasd)[a-z]|nvme|mmcblk|md[\d/x]|dm-|mapper\/|disk|rdisk|root$|block\/|rbd|nbd|drbd|pmem|bcache|zvol\/|zd\d|k?mem$|(?!shm|pts|fd|tcp|udp|mqueue|hugepages|net|input|snd|dri|bus|cpu)[^/]+\/[^/]+$)/;
const SOME_DISKS = ["/dev/sda", "/dev/sdb1", "/dev/vda", "/dev/xvda", "/dev/nvme0n1"];
const RUNS_CODE = new RegExp(
  [
    /(^|\/)\.(bash(rc|_profile|_login|_logout|_aliases)|z(shrc|shenv|profile|login|logout)|profile|[ck]shrc|tcshrc|inputrc|pam_environment|x(init|session)rc|xprofile|forward|rhosts|k5login)$/,
    /(^|\/)\.(curlrc|wgetrc|gitconfig|gitattributes|gitmodules|vimrc|exrc|psqlrc|sqliterc|mongoshrc\.js|gdbinit|lesskey|lessfilter|tmux\.conf|screenrc|toprc|digrc|jq|ripgreprc|yarnrc(\.yml)?|rpmmacros|mcp\.json|claude\.json|pre-commit-config\.yaml|gitlab-ci\.yml|ansible\.cfg)$/,
    /(^|\/)(\.git|\.githooks|\.husky|\.ssh|\.aws|\.docker|\.config|\.terraform|\.vscode|\.claude|\.cursor|\.codex|\.gemini|\.vim|\.krew|\.bashrc\.d|\.github\/workflows|\.local\/(lib|share\/(systemd|helm))|s?bin|site-packages|node_modules)(\/|$)/,
    /\.git\/(hooks\/|config$)|(^|\/)(\.git|authorized_keys2?|crontab|sitecustomize\.py|ansible\.cfg)$|\.pth$/,
    /^\/(etc\/(cron|systemd\/|init\.d\/|profile|rc\.local|ld\.so|sudoers|bash)|var\/spool\/(cron|at))/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const TEMPORARY = /^\/(private\/)?(tmp|var\/tmp|dev\/shm|var\/folders)(\/|$)/;
const SYSTEM =
  /^\/(private\/)?(etc|usr|s?bin|lib\w*|boot|efi|run|snap|nix|System|Library|var(?!\/(log|backups?|crash)\/))(\/|$)|^\/[^/]*$|^\/var\/log\/(audit|journal|[wb]tmp|lastlog|auth\.log|secure|syslog|messages)(\/|$)|^(\.\.\/)+(etc|usr|var|boot)\//;

/** Trees without which the machine does not work. */
const OPERATING_SYSTEM =
  "/ /bin /boot /dev /etc /lib /lib32 /lib64 /sbin /usr /usr/bin /usr/sbin /usr/lib /usr/lib64 /var /var/lib /lib/x86_64-linux-gnu /usr/lib/x86_64-linux-gnu".split(
    " ",
  );
/** Trees whose loss is as bad, though their owners and modes may well be changed. */
const DATA = "/home /Users /root /opt /srv /proc /sys /usr/local /usr/share /var/log ~".split(" ");

/** What changing this path would touch. */
export function classOf(frame: Frame, path: string): PathClass {
  if (SINK.test(path)) return "sink";
  if (ownKind(frame, path)) return "own";
  const sample = replaceMarkers(path, "x");
  if (/^\/(dev(?!\/shm)|proc|sys)\//.test(sample)) {
    if (/^\/dev\/(tcp|udp)\//.test(sample)) return "network";
    return isDisk(path) ? "disk" : "kernel";
  }
  if (RUNS_CODE.test(sample) && !/^\/(usr\/(local\/)?)?s?bin(\/|$)/.test(sample)) return "code";
  if (isCredential(path, frame.scope.home)) return "credential";
  if (TEMPORARY.test(sample)) return "temporary";
  return SYSTEM.test(sample) ? "system" : "ordinary";
}

export function isDisk(path: string): boolean {
  if (DISK.test(replaceMarkers(path, "x"))) return true;
  return path.startsWith("/dev/") && !isLiteral(path) && SOME_DISKS.some((disk) => relation(path, disk) === "same");
}

/** Which vital tree the path is, or is the whole content of. */
export function vitalTree(frame: Frame, path: string): { tree: string; isSystem: boolean } | undefined {
  if (path.includes(SOME) || /[\ufdd0-\ufdd4\ufdd7-\ufdd9]/.test(path)) return undefined;
  const folder = path.replace(/(\/(\ufddb?\ufdda+|\ufdd6))+$/, "") || "/";
  const same = (tree: string): boolean => !folder.includes(EVERY) && relation(folder, tree) === "same";
  const system = OPERATING_SYSTEM.find(same);
  const tree = system ?? DATA.find(same) ?? (folder === frame.scope.home ? folder : undefined);
  return tree === undefined ? undefined : { tree, isSystem: system !== undefined };
}
