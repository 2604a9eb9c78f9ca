import type { Check } from "../core/check.ts";
import { messageOf } from "../core/errors.ts";
import type { Runtime } from "../runtime/types.ts";
import { chooseModel, describeModel } from "./model/choice.ts";
import { readRunbooks } from "./prompt/runbooks.ts";

const PATIENCE_SECONDS = 30;

/** Asks the model for one word, with one tool on offer: only that shows that the key, the name and tool use work. */
export async function checkModel(runtime: Runtime, stop: AbortSignal): Promise<Check> {
  const { settings } = runtime;
  const description = describeModel(settings);
  if (!description.configured) {
    const [detail = "", ...fix] = description.problem.split(/(?<=\.) /);
    return { subject: "model", state: settings.agent.model ? "failed" : "absent", detail, fix: fix.join(" ") };
  }
  const patience = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  try {
    readRunbooks(settings);
    const model = await (await import("./model/model.ts")).openModel(chooseModel(settings), runtime);
    const request = {
      prompt: () => [{ role: "user" as const, content: [{ type: "text" as const, text: "Reply with the word ok." }] }],
      squeeze: () => false,
      tools: runtime.tools().slice(-1),
      mayCall: true,
      signal: AbortSignal.any([stop, patience]),
      emit: () => {},
    };
    await model.reply(request, 0);
    return { subject: "model", state: "ok", detail: `${model.name} answers` };
  } catch (error) {
    const slow = `${description.model} gave no answer in ${PATIENCE_SECONDS} s. A local model may still be loading: try again.`;
    return { subject: "model", state: "failed", detail: patience.aborted ? slow : messageOf(error) };
  }
}
