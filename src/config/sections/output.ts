import { z } from "zod";

export const outputSection = z.strictObject({
  max_characters: z.int().min(2_000).max(200_000).default(10_000).describe("The most that one result's text holds."),
});
