import { z } from "zod";
import { roomFor } from "../../runtime/present.ts";
import { defineTool } from "../../runtime/tool.ts";

export const readOutput = defineTool({
  name: "read_output",
  description: "Search or page an [output_id], instead of running the command again.",
  input: z.object({
    id: z.string(),
    grep: z.string().max(1_000).optional().describe("Regex, any case"),
    context: z.int().min(0).max(200).optional().describe("Lines around a match"),
    start: z.int().optional().describe("First line; negative counts from the end"),
    end: z.int().optional(),
    column: z.int().min(1).optional(),
  }),
  readOnly: true,
  plan: (detail) => ({ effects: [], detail }),
  async run({ detail: { id, ...range } }, { output, caller, settings, signal }) {
    const budget = roomFor([], settings.output.max_characters);
    const { text, totalLines, next } = await output.store.read(id, { ...range, owner: caller, budget, signal });
    return { text, redacted: true, ...(next ? { outputId: id } : {}), data: { total_lines: totalLines, next } };
  },
});
