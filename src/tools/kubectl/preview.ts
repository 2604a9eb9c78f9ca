import { messageOf } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";
import { type Argument, flagList, lastValue, only, operands, without, withoutVerb, wordsOf } from "../cli/arguments.ts";
import type { Previewer } from "../cli/previewer.ts";
import type { CliPin, CliPreview } from "../cli/program.ts";
import { CONNECTION, SOURCES } from "./flags.ts";

const INPUT = [...CONNECTION, ...SOURCES, "--insecure-skip-tls-verify", "-R", "--recursive"];
const DIFF = flagList("-l --selector --server-side --force-conflicts --field-manager --prune --prune-allowlist");
const DELETE_ONLY = flagList(
  "--all --cascade --dry-run --force --grace-period -i --interactive --now -o --output --timeout --wait",
);

export async function previewKubectl(found: Argument[], previewer: Previewer): Promise<CliPreview | undefined> {
  const [verb, subcommand] = operands(found);
  if (verb === "delete") return previewDelete(found, previewer);
  const pin = await pinManifests(found, previewer);
  if (verb !== "apply" || subcommand) {
    return pin && { text: "No preview of this command. It runs only if its manifests stay as they are now.", pin };
  }
  const args = ["diff", ...wordsOf(only(found, [...INPUT, ...DIFF]))];
  try {
    const diff = await previewer.read(args, { codes: [0, 1], env: { KUBECTL_EXTERNAL_DIFF: "" } });
    const objects = diff.split(/^(?=diff -u -N )/m).map((section) => showObject(section, previewer));
    return { text: objects.join("") || "No object would change.", pin };
  } catch (error) {
    // A manifest that creates its own namespace has no diff, but it is still held to what it was.
    return { text: `No preview: ${messageOf(error)}`, pin };
  }
}

async function previewDelete(found: Argument[], previewer: Previewer): Promise<CliPreview> {
  if (lastValue(found, "--raw") !== undefined) throw new Error("a raw request names no objects.");
  const pin = await pinManifests(found, previewer);
  const selection = wordsOf(without(withoutVerb(found), DELETE_ONLY));
  const table = await previewer.read(["get", "--show-kind", "--no-headers", "--ignore-not-found", ...selection]);
  const count = table.split("\n").filter(Boolean).length;
  const inside = /^namespace\//m.test(table) ? "Everything inside a namespace is deleted with it.\n" : "";
  return { text: count ? `Matches ${counted(count, "object")}:\n${table}${inside}` : "Matches no objects now.", pin };
}

/** Files, folders, kustomizations and URLs can change while a person reads. kubectl itself says what they hold. */
async function pinManifests(found: Argument[], previewer: Previewer): Promise<CliPin | undefined> {
  if (only(found, SOURCES).every(({ value = "-" }) => value === "-")) return undefined;
  const args = ["create", "--dry-run=client", "--validate=false", "--output=json", ...wordsOf(only(found, INPUT))];
  return { witnesses: [await previewer.witness(args, "The manifests")] };
}

/** One object's diff under its name. Only a Secret has every value masked, so the rest stays readable. */
function showObject(section: string, { context }: Previewer): string {
  const [header = "", , , ...lines] = section.split("\n");
  if (lines.length === 0) return section;
  const name = header.slice(header.lastIndexOf("/") + 1);
  const maskAll = name.startsWith("v1.Secret.");
  const body = lines.filter((line) => !(maskAll && /^(?:@@|-\{\}$)/.test(line))).join("\n");
  return `== ${name}\n${context.output.redactor.text(body, { maskAll })}`;
}
