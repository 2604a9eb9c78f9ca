import { z } from "zod";
import { OpsbeltError } from "../../core/errors.ts";
import { analyzeStored } from "../../output/digest/stored.ts";
import { roomFor } from "../../runtime/present.ts";
import { defineTool } from "../../runtime/tool.ts";

export const analyzeOutput = defineTool({
  name: "analyze_output",
  description: "Digest text or an [output_id]: distinct problems, rare lines, both ends.",
  input: z.object({
    output: z.string().optional(),
    id: z.string().optional(),
    focus: z.string().max(500).optional().describe("Words to show first"),
  }),
  examples: [{ output: "started\nERROR disk full\n", focus: "disk" }],
  readOnly: true,
  plan(detail) {
    if (detail.id ? Boolean(detail.output) : detail.output === undefined) {
      throw new OpsbeltError("invalid", "Give either output, the text itself, or id, from an [output_id=…] line.");
    }
    return { effects: [], detail };
  },
  async run({ detail: { output: text = "", id, focus } }, { output, caller, settings, signal }) {
    const budget = roomFor([], settings.output.max_characters);
    if (id) {
      const stored = output.store.open(id, caller);
      return { text: await analyzeStored(stored, { budget, focus, signal }), redacted: true, outputId: id };
    }
    const capture = output.capture({ owner: caller, analysis: true, focus });
    capture.write("stdout", text);
    const { text: digest, outputId } = capture.finish(budget);
    return { text: digest, redacted: true, ...(outputId ? { outputId } : {}) };
  },
});
