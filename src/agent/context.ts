import type { Runtime } from "../runtime/types.ts";
import type { AskOptions } from "./agent.ts";

export const AGENT_CALLER = "agent";
const MARKER_ROOM = 40;

/** Context takes the same exit as a command's output, and the model can page through what was left out. */
export async function digestContext(context: AskOptions["context"], runtime: Runtime): Promise<string> {
  if (!context) return "";
  const { max_characters: room } = runtime.settings.output;
  const capture = runtime.output.capture({ owner: AGENT_CALLER });
  for await (const chunk of typeof context === "string" ? [context] : context) capture.write("stdout", chunk);
  // A digest fits with its marker, and text that fits stays whole, so a digest can be passed on as context.
  const fits = typeof context === "string" && context.length <= room;
  const { text, outputId } = capture.finish(fits ? room : room - MARKER_ROOM);
  return text.trimEnd() + (outputId ? `\n[output_id=${outputId}]` : "");
}
