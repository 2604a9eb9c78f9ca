// What the description of git needs to judge settings, paths and remotes.
import { isCredential } from "../paths/credentials.ts";
import { ownKind } from "../paths/own.ts";
import { locate } from "../paths/resolve.ts";
import type { Call } from "../program/call.ts";
import { contacts, high, medium, reads, readsTrees } from "../program/rules.ts";
import type { Rule } from "../program/spec.ts";
import { brief, isGlob, isUnknown } from "../value.ts";

const HARMLESS_SETTING =
  /^(color\.[\w.]+|user\.(name|email)|core\.(quotepath|abbrev|autocrlf|filemode)|log\.(date|decorate)|diff\.(renames|algorithm|noprefix)|advice\.\w+|safe\.directory|init\.defaultbranch|pull\.(rebase|ff)|column\.ui)(=|$)|^(core\.pager|pager\.\w+)=(cat|less|false|)$|^commit\.gpgsign=false$/i;

export const setting: Rule = (call, [text = ""]) => {
  if (HARMLESS_SETTING.test(text)) return;
  call.note("high", `sets ${brief(text)}, which can make git run a program`);
  if (/^(alias\.|core\.(pager|editor|sshcommand|fsmonitor))/i.test(text)) call.runScript(text.replace(/^[^=]*=!?/, ""));
};

/** The operands may be `REVISION:path`. */
export const showsFiles: Rule = (call, operands) => {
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

export const remotes: Rule = (call, [remote = ""]) => {
  if (remote.includes("::") || isUnknown(remote)) call.note("high", "names a remote that can run a program");
  else if (remote.includes("://")) contacts("https")(call, [remote]);
  else if (remote.includes(":")) contacts("ssh")(call, [remote.replace(/:.*/s, "")]);
  if (/:\/\/.*[\ufdd0-\ufdd8]/.test(remote)) call.note("high", "puts data from this machine into an address");
};

export function from(call: Call, path: string): string {
  return /^[/~]/.test(path)
    ? path
    : [...call.values("-C"), path].reduce((folder, next) => (/^[/~]/.test(next) ? next : `${folder}/${next}`));
}

export const staysOutOfOwnFiles: Rule = (call) => {
  const folders = [".", ...call.values("--git-dir", "--work-tree")].map((folder) =>
    locate(call.frame, from(call, folder)),
  );
  if (folders.some((folder) => ownKind(call.frame, folder)))
    call.note("critical", "runs git among opsbelt's own files");
};

export const checkout: Rule = (call, operands) => {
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

export const config: Rule = (call, operands) => {
  const [first = "", ...rest] = /^(get|list)$/.test(operands[0] ?? "") ? operands.slice(1, 2) : operands;
  if (call.has("--get", "--get-all", "--get-regexp", "-l", "--list") || (rest.length === 0 && first !== "edit")) {
    if (/token|password|extraheader|credential/i.test(first)) call.reveals("prints a setting that may be a credential");
    reads(call, call.values("-f", "--file"));
  } else if (HARMLESS_SETTING.test(first) && !call.has("-f", "--file", "--system"))
    medium("changes git's setting {}")(call, [first]);
  else high("changes git's setting {}, which can make it run a program")(call, [first]);
};
