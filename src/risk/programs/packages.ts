import { any, dryRun, harmless, high, medium, moreThan, probes, safe, secret, when } from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";

const installs = when(
  moreThan(0),
  high("installs or upgrades {}, which runs its scripts"),
  high("installs or upgrades packages, which runs their scripts"),
);
const removes = when(moreThan(0), high("removes the software {}"), high("removes packages"));
const refreshes = medium("refreshes the lists of packages");
const changes = high("installs, removes or changes software");

function apt(): Spec {
  const simulable = (does: Rule): Rule =>
    when((call) => call.isOn("-s", "--simulate", "--dry-run", "--just-print"), dryRun, does);
  return {
    options:
      "-y -q -f -u -V -a -t= -s --yes --quiet --assume-yes --installed --upgradable --no-install-recommends --only-upgrade --purge --simulate --dry-run --just-print",
    flags: { "-o= -c= --option= --config-file=": high("sets {}, which can make apt run a program") },
    verbs: {
      "list show search policy depends rdepends showpkg showsrc madison changelog check stats pkgnames showhold showmanual showauto":
        harmless,
      update: refreshes,
      "install reinstall upgrade dist-upgrade full-upgrade": simulable(installs),
      "remove purge autoremove": simulable(removes),
      "clean autoclean": high("deletes the downloaded packages"),
    },
  };
}

export const packages: Family = {
  "apt apt-get apt-cache apt-mark aptitude": apt,
  "dpkg-query debsums apt-config repoquery needs-restarting rpmquery": () => ({
    flags: { "--pipe= --eval= -E=": high("runs {}") },
    guarded: false,
    does: safe,
  }),
  needrestart: () => ({
    options: "-b -k -l -q -v -r=",
    closed: true,
    does: when((call) => call.value("-r") === "l", harmless, high("may restart services")),
  }),
  "dpkg dpkg-deb": () => ({
    instead: {
      "-l -L -s -S -p -V -C -c -I --list --listfiles --status --search --verify --audit --contents --info --get-selections --print-architecture --print-foreign-architectures --compare-versions":
        harmless,
    },
    closed: true,
    guarded: false,
    does: changes,
  }),
  rpm: () => ({
    options:
      "-a -i -l -f -p -c -d -R -v --nofiles --nodeps --configfiles --filesbypkg --all --last --info --list --file --changelog --requires --provides --whatrequires --whatprovides --scripts --qf= --queryformat=",
    instead: {
      "-q -V -K --query --verify --checksig": when(
        (call) => call.args.some((word) => /%\(|%\{lua/.test(word)),
        high("runs a macro"),
        probes,
      ),
    },
    closed: true,
    guarded: false,
    does: changes,
  }),
  "yum dnf microdnf tdnf zypper": () => ({
    options:
      "-y -q -C -v -n --assumeyes --quiet --cacheonly --security --showduplicates --enablerepo= --disablerepo= --non-interactive",
    flags: { "-c= --config= --setopt=": high("sets {}, which can load plugins") },
    verbs: {
      "list info search se provides whatprovides repolist repoinfo repoquery deplist check check-update updateinfo list-updates lu list-patches lr repos needs-restarting":
        harmless,
      "history module group versionlock": { does: harmless, verbs: { "list info": harmless } },
      "makecache refresh ref": refreshes,
      "install in reinstall update up upgrade downgrade": installs,
      "remove rm erase autoremove": removes,
    },
  }),
  apk: () => ({
    options: "-q -v --no-cache",
    verbs: {
      "info list search policy version stats audit": harmless,
      update: refreshes,
      "add upgrade": installs,
      del: removes,
    },
  }),
  pacman: () =>
    when(
      (call) =>
        /^-(Q[a-z]*|S[si]+)$/.test(call.args[0] ?? "") && call.args.slice(1).every((word) => /^[\w/]/.test(word)),
      harmless,
      changes,
    ),
  "snap flatpak brew": () => ({
    verbs: {
      "list info find search services changes version outdated connections logs": harmless,
      "install refresh upgrade": installs,
      "remove uninstall": removes,
    },
  }),
  "pip pipx gem conda": () => ({
    options: "-V -v",
    flags: { "--python=": high("runs {}"), "--log=": high("writes {}") },
    does: harmless,
    verbs: {
      "list show freeze check info": harmless,
      config: secret("shows or changes settings that may hold credentials"),
      install: installs,
      uninstall: removes,
    },
  }),
  "npm pnpm yarn": () => ({
    options: "-g --global",
    instead: { "-v": when(any(/./), changes, harmless) },
    verbs: {
      "ls list view info outdated why explain root prefix": harmless,
      audit: when(any(/fix/), installs, harmless),
      "install i ci add update": installs,
      "run start test exec dlx": (call, words) => {
        high("runs the script or package {}")(call, words);
        if (words[0] === "opsbelt") call.run(call.args.slice(call.args.indexOf("opsbelt")));
      },
    },
  }),
};
