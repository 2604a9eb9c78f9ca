import { counted } from "../../core/text.ts";
import { flagList, lastValue, operands, readArguments, without, wordsOf } from "../cli/arguments.ts";
import { type Previewer, witnessOf } from "../cli/previewer.ts";
import type { CliPreview } from "../cli/program.ts";

const MAX_COMMITS = 50;
const MAX_REFS = 20;
const VALUED = flagList("-C -c --git-dir --work-tree --namespace -o --push-option --repo");
/** Flags that do not bear on which commits go where. */
const DROPPED = flagList(`-u --set-upstream -q --quiet -v --verbose --progress --no-progress --porcelain --verify
  --no-verify -o --push-option --signed --no-signed --thin --no-thin`);
/** Any other flag might undo the dry run: git takes abbreviations, such as `--no-dry`. */
const KEPT = flagList(`-f --force --force-with-lease --force-if-includes -d --delete --all --branches --mirror --tags
  --follow-tags --no-follow-tags --prune --atomic --repo -4 -6 --`);

export async function previewPush(args: string[], previewer: Previewer): Promise<CliPreview | undefined> {
  const found = readArguments(args, { valued: VALUED });
  if (operands(found)[0] !== "push") return undefined;
  const verbAt = found.findIndex(({ flag }) => !flag);
  const global = wordsOf(found.slice(0, verbAt));
  const rest = without(found.slice(verbAt + 1), DROPPED);
  const unknown = rest.find(({ flag }) => flag && !KEPT.includes(flag));
  if (unknown) throw new Error(`a dry run with ${unknown.flag} is not known to be harmless.`);

  // Without --no-verify, even a dry run starts the pre-push hook.
  const dryRun = [...global, "push", "--dry-run", "--porcelain", "--no-verify", ...wordsOf(rest)];
  const report = await previewer.read(dryRun, { codes: [0, 1] });
  const log = (...range: string[]): Promise<string> => commits([...global, "log"], range, previewer);
  const remote = operands(rest)[0] ?? lastValue(rest, "--repo") ?? "origin";
  const unsent = (from: string): Promise<string> => log(from, "--not", `--remotes=${remote}`);
  const lines: string[] = report.match(/^To .*$/gm) ?? [];
  const updates = [...report.matchAll(/^([ +*!=-])\t(.*):(.*)\t(.*)$/gm)];
  const sources = updates.flatMap(([, , from]) => from || []).slice(0, 1_000);
  const witnesses = [
    await previewer.witness([...global, "rev-parse", ...sources, "--symbolic-full-name", "HEAD"], "The branch"),
    // A forced push would discard whatever has reached the remote since.
    witnessOf(dryRun, report, "The remote"),
  ];
  const moving = updates.filter(([, kind]) => kind !== "=");
  for (const [index, [, kind, from = "", to, summary = ""]] of moving.entries()) {
    lines.push(`${to}: ${summary}`);
    const [old] = summary.split("..");
    if (index >= MAX_REFS) continue;
    if (kind === "*") lines.push(`Sends ${await unsent(from)}`);
    if (kind === " " || kind === "+") lines.push(`Sends ${await log(`${old}..${from}`).catch(() => unsent(from))}`);
    if (kind === "+")
      lines.push(`DISCARDS ${await log(`${from}..${old}`).catch(() => "commits that were never fetched here")}`);
  }
  if (moving.length === 0) lines.push("Nothing to push.");

  return { text: lines.join("\n"), pin: { witnesses } };
}

async function commits(log: string[], range: string[], previewer: Previewer): Promise<string> {
  const listing = await previewer.read([...log, "--format=  %h %s (%an)", "--no-show-signature", ...range, "--"]);
  const lines = listing.split("\n").filter(Boolean);
  const more = lines.length > MAX_COMMITS ? [`  and ${lines.length - MAX_COMMITS} more`] : [];
  return [counted(lines.length, "commit"), ...lines.slice(0, MAX_COMMITS), ...more].join("\n");
}
