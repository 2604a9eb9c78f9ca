import { write, writeInto } from "../paths/write.ts";
import {
  all,
  any,
  dryRun,
  edits,
  fills,
  harmless,
  has,
  high,
  low,
  medium,
  moreThan,
  reads,
  runs,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { NAME } from "../value.ts";
import { checkout, config, from, remotes, setting, showsFiles, staysOutOfOwnFiles } from "./git-rules.ts";

function verbs(): Record<string, Spec | Rule> {
  const shows: Spec = {
    options:
      "-n= -S= -G= -L= --grep= --author= --since= --until= --after= --before= --format? --pretty? --output-indicator-new=",
    flags: { "--output=": writes, "--ext-diff": high("runs the configured diff program"), "--contents=": reads },
    does: showsFiles,
  };
  const transport = { "--upload-pack= --receive-pack= --exec=": runs };
  const discards = high("discards uncommitted changes");
  const lists = "-l --list --contains --no-contains --merged --no-merged --points-at --show-current";
  return {
    "log show diff shortlog whatchanged blame annotate diff-tree diff-files diff-index range-diff cat-file": shows,
    "status ls-files ls-tree show-ref show-branch for-each-ref count-objects name-rev cherry check-ignore check-attr version verify-commit verify-tag var help":
      harmless,
    "rev-list": {
      ...shows,
      does: (call) => call.has("--format", "--pretty", "--objects", "--oneline") || call.prints(NAME),
    },
    "rev-parse merge-base describe": (call) =>
      call.prints(call.has("--show-toplevel", "--git-dir") ? `/${NAME}/${NAME}` : NAME),
    grep: {
      options: "-e= -A= -B= -C= -m=",
      flags: { "-O? --open-files-in-pager?": high("opens the files it finds in another program"), "-f=": reads },
      does: (call, words) => showsFiles(call, words.slice(call.has("-e") ? 0 : 1)),
    },
    fsck: { flags: { "--lost-found": low("saves dangling objects") }, does: harmless },
    "ls-remote": { flags: { ...transport, "-u=": runs }, does: remotes },
    reflog: when(any(/^(expire|delete|drop)$/), high("deletes the record of past commits"), harmless),
    branch: {
      options: `-a -r -v --all --remotes --verbose --sort= --format= ${lists}`,
      flags: {
        "-d -D --delete": high("deletes a branch"),
        "-f -M -C --force": high("overwrites a branch"),
        "-m -c -u= --move --copy --set-upstream-to= --unset-upstream --edit-description": medium(
          "renames a branch or changes its settings",
        ),
      },
      does: when(
        (call, names) => names.length > 0 && !call.has(...lists.split(" ")),
        low("creates the branch {}"),
        harmless,
      ),
    },
    tag: {
      options: `-m= -n? --message= --sort= --format= ${lists}`,
      flags: { "-d --delete -f --force": high("deletes or moves a tag"), "-F= --file=": reads },
      does: when(
        (call, names) => names.length > 0 && !call.has(...lists.split(" "), "-n", "-v"),
        low("creates the tag {}"),
        harmless,
      ),
    },
    remote: {
      options: "-v --verbose",
      does: harmless,
      verbs: {
        "show get-url": remotes,
        update: low("fetches from the remotes"),
        "add rename prune": medium("changes the list of remotes"),
      },
    },
    stash: {
      options: "-u -m= --include-untracked",
      does: medium("sets uncommitted changes aside"),
      verbs: {
        "list show": shows,
        "push save pop apply": medium("moves changes to or from the stash"),
        "drop clear": high("deletes stashed changes"),
      },
    },
    "worktree submodule notes lfs sparse-checkout bisect": {
      does: harmless,
      verbs: { "list status summary show ls-files log": harmless },
    },
    config: {
      options: "-f= --file= --type= --default=",
      flags: { "--unset --unset-all --remove-section --rename-section -e --edit": high("changes git's settings") },
      does: config,
    },
    add: { instead: { "-n --dry-run": dryRun }, does: low("stages {}") },
    commit: {
      options: "-m= -a --message= --all",
      flags: { "--amend": medium("replaces the last commit"), "-F= --file=": reads },
      instead: { "--dry-run": dryRun },
      does: low("records a commit"),
    },
    init: {
      flags: { "--template= --separate-git-dir=": high("takes hooks or settings from elsewhere") },
      does: (call, [path = "."]) => write(call, `${from(call, path)}/repository`, "create"),
    },
    fetch: {
      options: "--depth= --prune --prefetch",
      flags: {
        ...transport,
        "-f --force -P --prune-tags -u --update-head-ok": medium("may overwrite local references"),
      },
      instead: { "--dry-run": all(dryRun, remotes) },
      does: all(
        low("fetches commits"),
        remotes,
        when(
          (_, words) => words.slice(1).some((word) => /^\+.*:/.test(word)),
          high("overwrites a local branch"),
          harmless,
        ),
      ),
    },
    clone: {
      options: "-b= -o= --branch= --depth= --origin= --filter=",
      flags: {
        ...transport,
        "-u= --template= --separate-git-dir=": high("takes programs or settings from {}"),
        "-c= --config=": setting,
      },
      does: (call, operands) => {
        all(medium("clones {}"), remotes)(call, operands);
        write(call, `${from(call, operands[1] ?? "clone")}/file`, "create");
      },
    },
    pull: {
      flags: { ...transport, "-f --force -s= --strategy=": high("may overwrite local work") },
      does: all(medium("brings remote commits into the working files"), remotes),
    },
    "merge cherry-pick revert": {
      options: "-m=",
      flags: { "--abort -s= --strategy=": high("may discard changes") },
      does: medium("adds commits to the current branch"),
    },
    checkout: {
      options: "-b= --orphan=",
      flags: {
        "-f --force -p --patch --ours --theirs --pathspec-from-file=": discards,
        "-B=": high("overwrites the branch {}"),
      },
      does: checkout,
    },
    switch: {
      options: "-c= --create=",
      flags: { "-f --force --discard-changes": discards, "-C= --force-create=": high("overwrites the branch {}") },
      does: medium("switches to another branch"),
    },
    restore: {
      options: "-S -W --staged --worktree",
      does: when(
        (call) => call.isOn("-S", "--staged") && !call.has("-W", "--worktree"),
        medium("unstages {}"),
        high("discards the uncommitted changes in {}"),
      ),
    },
    reset: {
      flags: { "--hard --merge --keep": discards },
      does: medium("moves the branch or unstages changes, and keeps the files"),
    },
    clean: {
      options: "-d -f -x -X -e=",
      instead: { "-n --dry-run": dryRun },
      does: high("deletes the files that git does not track"),
    },
    rm: {
      options: "-r -f",
      instead: { "-n --dry-run": dryRun, "--cached": medium("stops tracking {}") },
      does: high("deletes {}"),
    },
    mv: when(has("-f --force"), edits, medium("moves {}")),
    apply: {
      instead: { "--check --stat --numstat": when(has("--apply"), edits, harmless) },
      does: high("changes files by a patch"),
    },
    push: {
      options:
        "-f -d -u --force --delete --tags --porcelain --no-verify --force-with-lease? --set-upstream --all --mirror -o=",
      flags: transport,
      instead: { "-n --dry-run": all(dryRun, remotes) },
      does: all(
        remotes,
        when(
          (call, words) =>
            call.has("-f", "--force", "--force-with-lease", "-d", "--delete", "--mirror") ||
            words.some((word) => /^[+:]/.test(word)),
          high("overwrites or deletes history on the remote"),
          high("publishes commits to the remote"),
        ),
      ),
    },
    archive: {
      flags: { ...transport, "-o= --output=": writes, "--remote=": remotes, "--add-file=": reads },
      does: harmless,
    },
    "format-patch": {
      flags: { "-o= --output-directory=": fills, "--output=": writes },
      does: when(has("--stdout"), harmless, (call) => writeInto(call, ".", "writes patches")),
    },
    "symbolic-ref": when(
      (call, words) => moreThan(1)(call, words) || call.has("-d", "--delete"),
      high("changes a reference"),
      harmless,
    ),
    "rebase filter-branch filter-repo update-ref gc prune am": high("rewrites or discards history"),
    "credential credential-*": secret("prints stored credentials"),
  };
}

export const git: Family = {
  git: () => ({
    local: true,
    options:
      "-C= -P -p --no-pager --paginate --git-dir= --work-tree= --bare --no-optional-locks --no-replace-objects --literal-pathspecs",
    flags: { "-c= --config-env=": setting, "--exec-path?": high("runs git's programs from another folder") },
    always: staysOutOfOwnFiles,
    verbs: verbs(),
  }),
};
