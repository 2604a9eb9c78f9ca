import { messageOf } from "../../core/errors.ts";
import { maskedDiff } from "../file/diff.ts";
import { type Argument, flagList, only, operands, without, withoutVerb, wordsOf } from "./arguments.ts";
import type { Previewer } from "./previewer.ts";
import type { CliPreview } from "./program.ts";

const CONNECTION = flagList(`-n --namespace --kube-context --kubeconfig --kube-apiserver --kube-token --kube-ca-file
  --kube-as-user --kube-as-group --kube-tls-server-name --kube-insecure-skip-tls-verify`);
/** With these, a dry run is none: it writes files, runs a program, or is switched off again. */
const NOT_DRY = /^--(?:dry-run|dependency-update|post-renderer)/;

export async function previewHelm(found: Argument[], previewer: Previewer): Promise<CliPreview | undefined> {
  const [verb = "", ...names] = operands(found);
  const connection = wordsOf(only(found, CONNECTION));
  const manifest = (release: string, ...more: string[]): Promise<string> =>
    previewer.read(["get", "manifest", release, ...more, ...connection]);
  const compare = (before: string, after: string): CliPreview => {
    // `helm get manifest` adds a blank line, which is no change.
    const [old = "", next = ""] = [before, after].map((text) => text && `${text.trimEnd()}\n`);
    const diff = maskedDiff(old, next, previewer.context.output.redactor);
    return { text: diff.replace(/^[ +-]---\n/gm, "") || "The release's objects would not change." };
  };

  if (["uninstall", "un", "del", "delete"].includes(verb)) {
    const statuses = await Promise.all(names.map((name) => previewer.read(["status", name, ...connection])));
    return { text: `Removes:\n${statuses.map((status) => status.split(/^NOTES:$/m)[0]).join("\n")}` };
  }
  if (verb === "rollback") {
    const [release = "", wanted] = names;
    const history: { revision: number }[] = JSON.parse(
      await previewer.read(["history", release, "--output=json", ...connection]),
    );
    const revision = Number(wanted) || (history.at(-1)?.revision ?? 0) - 1;
    const heading = `Goes back to revision ${revision}:\n${await previewer.read(["history", release, ...connection])}`;
    try {
      return {
        text: heading + compare(await manifest(release), await manifest(release, `--revision=${revision}`)).text,
      };
    } catch (error) {
      return { text: `${heading}No diff: ${messageOf(error)}` };
    }
  }
  if (verb !== "install" && verb !== "upgrade") return undefined;

  const rest = wordsOf(without(withoutVerb(found), ["-o", "--output", "--debug"]));
  const obstacle = rest.find((word) => NOT_DRY.test(word));
  if (obstacle) throw new Error(`a dry run with ${obstacle.split("=")[0]} could change something.`);
  const release: { name: string; version: number; manifest: string } = JSON.parse(
    await previewer.read([verb, "--dry-run=server", "--output=json", ...rest]),
  );
  try {
    return compare(release.version === 1 ? "" : await manifest(release.name), release.manifest);
  } catch (error) {
    return {
      text: `Not compared with the running release: ${messageOf(error)}\n${compare("", release.manifest).text}`,
    };
  }
}
