import {
  are,
  critical,
  dryRun,
  harmless,
  has,
  high,
  moreThan,
  samples,
  secret,
  when,
  wipes,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";

const erases = wipes("erases {}, and all the data on it");
const repartitions = wipes("replaces the partition table of {}, which loses the data on it");

const parted: Rule = (call, [device = "", ...commands]) => {
  const line = commands.join(" ");
  if (/\b(mklabel|mktable|rm)\b/.test(line)) repartitions(call, [device]);
  else if (!/^(unit \S+ )?(p|print)( (free|all|list|devices))?$|^align-check \w+ \d+$/.test(line))
    high("changes the partitions of {}")(call, [device]);
};

function partitioner(lists: string): Spec {
  return {
    options: "-u? -o= -b=",
    flags: { "--delete --wipe=": (call) => repartitions(call, call.operands) },
    instead: { [lists]: harmless },
    does: when((call) => call.stdin !== undefined, repartitions, high("changes the partitions of {}")),
  };
}

const LVM_REPORTS = "lvs vgs pvs lvdisplay vgdisplay pvdisplay lvscan vgscan pvscan lvmdiskscan";

export const disks: Family = {
  "lsblk findmnt dumpe2fs xfs_info quota repquota showmount nfsstat e2freefrag": () => harmless,
  blkid: () => ({ flags: { "-g --garbage-collect": high("rewrites its cache") }, guarded: false, does: harmless }),
  [LVM_REPORTS]: () => ({
    flags: {
      "--cache --mknodes -a?": when(
        (call) => call.name.endsWith("scan"),
        high("changes which volumes are active"),
        harmless,
      ),
    },
    guarded: false,
    does: harmless,
  }),
  lvm: () => ({ verbs: { [`${LVM_REPORTS} version`]: harmless } }),
  "lvremove vgremove lvreduce": () => high("deletes or shrinks {}, and loses the data there"),
  "pvcreate pvremove": () => when(has("-f --force -y --yes"), erases, high("changes LVM's label on {}")),
  "lvcreate lvextend lvresize lvchange vgcreate vgextend vgchange pvresize pvmove resize2fs xfs_growfs growpart partprobe fstrim":
    () => high("changes volumes or file systems ({})"),
  mount: () => ({
    options: "-t= -o= -l -v --types= --options= --show-labels",
    closed: true,
    does: when(moreThan(0), high("mounts or remounts {}"), when(has("-o --options"), high("remounts"), harmless)),
  }),
  umount: () => high("unmounts {}"),
  swapon: () => ({
    instead: { "-s --summary --show?": harmless },
    flags: { "-a --all": high("turns swap on") },
    does: when(moreThan(0), high("turns swap on"), harmless),
  }),
  swapoff: () => high("turns swap off"),
  losetup: () => ({
    options: "-a -l -j= -J --all --list",
    closed: true,
    does: when(moreThan(1), high("attaches a loop device"), harmless),
  }),
  "mkfs mke2fs mkswap mkdosfs mkntfs newfs": () => ({
    options: "-t= -L= -b= -m= -E= -O=",
    does: wipes("formats {}, which destroys the data on it"),
  }),
  blkdiscard: () => erases,
  wipefs: () => ({
    options: "-a -f -o= --all --force --offset=",
    instead: { "-n --no-act": dryRun },
    guarded: true,
    does: when(has("-a --all -o --offset"), erases, harmless),
  }),
  "fdisk gdisk cfdisk": () => partitioner("-l --list -x"),
  sfdisk: () => partitioner("-l --list -d --dump -J --json -F --list-free -s -V --verify"),
  sgdisk: () => ({
    options: "-p -v -i= --print --verify --info=",
    flags: {
      "-Z -z -o -d= --zap --zap-all --clear --delete=": (call) => repartitions(call, call.operands),
      "-R= --replicate=": repartitions,
      "-b= --backup=": writes,
    },
    closed: true,
    does: harmless,
  }),
  parted: () => ({ options: "-s -m -a= --script --align=", instead: { "-l --list": harmless }, does: parted }),
  "fsck e2fsck xfs_repair": () => ({
    options: "-f -v",
    instead: { "-n -N": when(has("-y -p -a -L"), high("repairs {}"), harmless) },
    does: high("repairs {}, which can lose data"),
  }),
  xfs_quota: () => ({
    options: "-x -c=",
    closed: true,
    does: when(
      (call) =>
        call.has("-c") &&
        call.values("-c").every((command) => /^(report|df|free|state|quota|print)( -[a-eg-zA-Z]+)*$/.test(command)),
      harmless,
      high("changes quotas"),
    ),
  }),
  tune2fs: () => ({ options: "-l", closed: true, does: harmless }),
  badblocks: () => ({
    options: "-b= -c= -s -v",
    flags: { "-w": (call) => erases(call, call.operands), "-o=": writes },
    closed: true,
    does: harmless,
  }),
  blockdev: () =>
    when(
      (call) => call.given.every(({ name }) => /^--(get\w+|report)$/.test(name)),
      harmless,
      high("changes the settings of {}"),
    ),
  smartctl: () => ({
    options:
      "-a -x -i -H -A -c -j -l= -d= -n= --all --xall --info --health --attributes --scan --json --log= --device=",
    closed: true,
    does: when(
      (call) => call.values("-l", "--log").some((log) => /,/.test(log)),
      high("changes a disk's settings"),
      harmless,
    ),
  }),
  hdparm: () => ({
    options: "-i -I -t -T -C -g",
    flags: {
      "--security-erase= --security-erase-enhanced= --trim-sector-ranges --write-sector= --dco-restore": (call) =>
        erases(call, call.operands),
    },
    closed: true,
    does: harmless,
  }),
  nvme: () => ({
    verbs: { "list list-* id-* *-log version": harmless, "format sanitize delete-ns write-zeroes write": erases },
  }),
  mdadm: () => ({
    options: "-v -s -b --verbose --scan --brief",
    flags: { "--zero-superblock -C --create": (call) => erases(call, call.operands) },
    instead: { "-D -E -Q --detail --examine --query": harmless },
    closed: true,
    does: high("changes the RAID array {}"),
  }),
  cryptsetup: () => ({
    options: "-q -v -y --batch-mode --type= --key-file=",
    verbs: {
      "status isLuks luksUUID": harmless,
      luksDump: when((call) => call.given.length > 0, secret("may print the volume's key"), harmless),
      "luksFormat erase luksErase": erases,
    },
  }),
  dmsetup: () => ({
    verbs: {
      "ls info status deps": harmless,
      table: when(has("--showkeys"), secret("prints the volumes' keys"), harmless),
      "remove_all wipe_table": critical("takes away the machine's volumes"),
    },
  }),
  multipath: () => ({
    options: "-l -v=",
    closed: true,
    does: when(has("-l"), harmless, high("changes the paths to disks")),
  }),
  exportfs: () => ({ options: "-v -s", closed: true, does: when(moreThan(0), high("exports {}"), harmless) }),
  zpool: () => ({
    verbs: {
      "status list get history version": harmless,
      iostat: samples,
      destroy: critical("destroys the pool {}, and all the data in it"),
      "create labelclear": when(has("-f"), erases, high("makes a pool of {}")),
    },
  }),
  zfs: () => ({
    verbs: {
      "list get holds diff version userspace": harmless,
      destroy: {
        options: "-r -R -f -v",
        instead: { "-n": dryRun },
        does: when(are(/^[\w.-]+$/), critical("destroys every dataset in the pool {}"), high("destroys {}")),
      },
    },
  }),
  btrfs: () => ({
    verbs: {
      "filesystem fi subvolume sub device dev scrub balance qgroup": {
        verbs: { "show df du usage list status stats": when(has("-z --reset"), high("resets the counters"), harmless) },
      },
    },
  }),
  ceph: () => ({
    options: "-s -f= --status --format=",
    flags: { "-w --watch": (call) => call.neverEnds(), "-o= --out-file=": writes },
    does: when(
      are(/^(auth|config-key)\b/),
      secret("prints or changes Ceph's keys"),
      when(
        are(
          /^(|status|health( detail)?|df( detail)?|versions?|(osd|mon|pg|fs|mgr|mds|crash|orch) (tree|df( tree)?|stat|status|dump|ls|ps|perf|lspools|pool (ls( detail)?|stats)))$/,
        ),
        harmless,
        high("changes the storage cluster ({})"),
      ),
    ),
  }),
};
