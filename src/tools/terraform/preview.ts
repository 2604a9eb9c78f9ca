import { chmodSync, copyFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { PRIVATE_FILE } from "../../core/state-files.ts";
import { type Argument, flagList, lastValue, only, operands, without, wordsOf } from "../cli/arguments.ts";
import type { Previewer } from "../cli/previewer.ts";
import type { CliPreview } from "../cli/program.ts";

/** What `apply` still takes when it is given a saved plan. */
const APPLYING = flagList(`-backup -compact-warnings -concise -json -lock -lock-timeout -no-color -parallelism -state
  -state-out -show-sensitive`);
const NOT_PLANNING = flagList("-auto-approve -backup -input -json -no-color -out -show-sensitive -state-out");

const ADVICE = `Correct the cause and repeat the call. Where a plan itself needs approval, save one with plan -out=FILE and apply FILE. A backend that cannot save plans needs the shell tool.`;

export async function previewTerraform(found: Argument[], previewer: Previewer): Promise<CliPreview | undefined> {
  const [verb] = operands(found);
  if (verb !== "apply" && verb !== "destroy") return undefined;
  try {
    return await savePlan(found, previewer);
  } catch (error) {
    // Left to run, Terraform would plan again and apply what nobody saw.
    const cause = previewer.context.output.redactor.text(messageOf(error));
    return {
      text: `No preview: ${cause}\nApproving this applies nothing: there is no plan to apply.`,
      pin: { refusal: `Nothing was applied, because there was no plan to show: ${cause}\n${ADVICE}` },
    };
  }
}

/** Saves a plan where no tool can reach it and shows it. The run then applies that file. */
async function savePlan(found: Argument[], previewer: Previewer): Promise<CliPreview> {
  const [verb, planFile, ...surplus] = operands(found);
  if (surplus.length > 0 || (planFile && verb === "destroy") || only(found, ["--"]).length > 0) {
    throw new Error("the command has more operands than Terraform takes.");
  }
  const verbAt = found.findIndex(({ flag }) => !flag);
  const global = wordsOf(found.slice(0, verbAt));
  const options = found.slice(verbAt + 1).filter(({ flag }) => flag);
  const saved = join(previewer.context.scratchDir(), "plan");

  let text: string;
  if (planFile) {
    const source = resolve(previewer.plan.target.cwd ?? "", lastValue(found, "-chdir") ?? "", planFile);
    if (!statSync(source).isFile()) throw new Error(`${planFile} is not a plan file.`);
    copyFileSync(source, saved);
    chmodSync(saved, PRIVATE_FILE);
    const show = [...global, "show", "-no-color"];
    const gradedAs = [...show, planFile];
    text = (await previewer.mayRead(gradedAs))
      ? await previewer.read([...show, saved], { gradedAs })
      : `No preview: showing ${planFile} would itself need approval. It is applied as it is now.`;
  } else {
    const mode = verb === "destroy" ? ["-destroy"] : [];
    const plan = [...global, "plan", ...mode, "-input=false", "-no-color", ...wordsOf(without(options, NOT_PLANNING))];
    writeFileSync(saved, "", { mode: PRIVATE_FILE });
    text = await previewer.read([...plan, `-out=${saved}`], { gradedAs: plan });
  }
  const kept = planFile ? options : only(options, APPLYING);
  return { text: tidy(text), pin: { args: [...global, "apply", ...wordsOf(kept), saved] } };
}

/** Leaves out the progress lines, which in a large state outnumber the changes. */
function tidy(plan: string): string {
  return plan.replace(/^\S.*: (?:Refreshing state\.\.\.|Reading\.\.\.|Read complete after ).*\n/gm, "").trim();
}
