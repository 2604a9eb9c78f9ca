import { isCredential } from "../paths/credentials.ts";
import { ownKind } from "../paths/own.ts";
import { locate } from "../paths/resolve.ts";
import { write, writeInto } from "../paths/write.ts";
import type { Call } from "../program/call.ts";
import {
  all,
  any,
  contacts,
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
  readsTrees,
  runs,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { brief, isGlob, isUnknown, NAME } from "../value.ts";

const HARMLESS_SETTING =
  /^(color\.[\w.]+|user\.(name|email)|core\.(quotepath|abbrev|autocrlf|filemode)|log\.(date|decorate)|diff\.(renames|algorithm|noprefix)|advice\.\w+|safe\.directory|init\.defaultbranch|pull\.(rebase|ff)|column\.ui)(=|$)|^(core\.pager|pager\.\w+)=(cat|less|false|)$|^commit\.gpgsign=false$/i;

const setting: Rule = (call, [text = ""]) => {
  if (HARMLESS_SETTING.test(text)) return;
  call.note("high", `sets ${brief(text)}, which can make git run a program`);
  if (/^(alias\.|core\.(pager|editor|sshcommand|fsmonitor))/i.test(text)) call.runScript(text.replace(/^[^=]*=!?/, ""));
};

/** The operands may be `REVISION:path`. */
const showsFiles: Rule = (call, operands) => {
  const paths = operands.map((word) => word.replace(/^[^:]*:/, "")).filter((path) => /[./]/.test(path));
  const shown = paths.find(
    (path) => !/^(origin|refs|feature|fix)\//.test(path) && isCredential(path, call.frame.scope.home),
  );
  if (shown !== undefined) call.reveals(`shows ${brief(shown)}, which may hold credentials`);
  if (call.has("--no-index"))
    readsTrees(
      call,
      (operands.length > 0 ? operands : ["."]).map((path) => from(call, path)),
    );
  else
    reads(
      call,
      operands.filter((word) => /^[/~]/.test(word)),
    );
};

const remotes: Rule = (call, [remote = ""]) => {
  if (remote.includes("::") || isUnknown(remote)) call.note("high", "names a remote that can run a program");
  else if (remote.includes("://")) contacts("https")(call, [remote]);
  else if (remote.includes(":")) contacts("ssh")(call, [remote.replace(/:.*/s, "")]);
  if (/:\/\/.*[\ufdd0-\ufdd8]/.test(remote)) call.note("high", "puts data from this machine into an address");
};

function from(call: Call, path: string): string {
  return /^[/~]/.test(path)
    ? path
    : [...call.values("-C"), path].reduce((folder, next) => (/^[/~]/.test(next) ? next : `${folder}/${next}`));
}

const staysOutOfOwnFiles: Rule = (call) => {
  const folders = [".", ...call.values("--git-dir", "--work-tree")].map((folder) =>
    locate(call.frame, from(call, folder)),
  );
  if (folders.some((folder) => ownKind(call.frame, folder)))
    call.note("critical", "runs git among opsbelt's own files");
};

const checkout: Rule = (call, operands) => {
  const creates = call.has("-b", "--orphan");
  const named =
    call.dashes === undefined
      ? operands.length > 1 || operands.some((word) => isGlob(word) || /^\.|^:|\/$|\.[a-z]\w*$|^\w+file$/i.test(word))
      : operands.length > call.dashes;
  // Without `--`, a name that is no branch is taken as a path.
  const exists =
    call.dashes === undefined &&
    operands.some((word) =>
      /^(file|directory)$/.test(
        call.frame.report.context.inspect?.(locate(call.frame, from(call, word)), "read")?.type ?? "",
      ),
    );
  if (!creates && (named || exists)) high("discards the uncommitted changes in {}")(call, operands.slice(call.dashes));
  else medium("switches to the branch {}")(call, [...call.values("-b"), ...operands].slice(0, 1));
};

const config: Rule = (call, operands) => {
  const [first = "", ...rest] = /^(get|list)$/.test(operands[0] ?? "") ? operands.slice(1, 2) : operands;
  if (call.has("--get", "--get-all", "--get-regexp", "-l", "--list") || (rest.length === 0 && first !== "edit")) {
    if (/token|password|extraheader|credential/i.test(first)) call.reveals("prints a setting that may be a credential");
    reads(call, call.values("-f", "--file"));
  } else if (HARMLESS_SETTING.test(first) && !call.has("-f", "--file", "--system"))
    medium("changes git's setting {}")(call, [first]);
  else high("changes git's setting {}, which can make it run a program")(call, [first]);
};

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
    "log show diff shortlog whatchanged blame annotate diff-tree diff-files diff-index range-diff rev-list cat-file":
      shows,
    "status ls-files ls-tree show-ref show-branch for-each-ref count-objects name-rev cherry check-ignore check-attr version verify-commit verify-tag var":
      harmless,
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

const githubApi: Rule = (call, [path = ""]) => {
  const method =
    call.value("-X", "--method") ?? (call.has("-f", "-F", "--field", "--raw-field", "--input") ? "POST" : "GET");
  if (!/^get$/i.test(method) || call.values("-F", "--field").some((field) => field.includes("=@")))
    high("sends a change to GitHub ({})")(call, [method, path]);
  if (path.includes("://")) contacts("https")(call, [path]);
};

export const git: Family = {
  git: () => ({
    local: true,
    options:
      "-C= -P -p --no-pager --paginate --git-dir= --work-tree= --bare --no-optional-locks --no-replace-objects --literal-pathspecs",
    flags: { "-c= --config-env=": setting, "--exec-path?": high("runs git's programs from another folder") },
    always: staysOutOfOwnFiles,
    verbs: verbs(),
  }),
  "gh glab": () => ({
    style: "exact",
    options: "-R= --repo=",
    verbs: {
      "status version search": harmless,
      api: {
        options: "-X= -f= -F= -H= -q= -t= --method= --field= --raw-field= --input= --header= --jq=",
        guarded: true,
        does: githubApi,
      },
      auth: {
        verbs: {
          status: when(has("-t --show-token"), secret("prints the login's token"), harmless),
          token: secret("prints the login's token"),
        },
      },
      "pr mr issue run ci workflow release repo gist label cache secret variable ruleset project org ssh-key": {
        verbs: {
          "list ls view status diff checks watch": harmless,
          "checkout clone": medium("checks out {}"),
          delete: high("deletes {} on the server"),
          merge: high("merges {}"),
        },
      },
    },
  }),
};
