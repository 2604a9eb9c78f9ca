import { z } from "zod";

export const programsSection = z.record(
  z.string(),
  z.strictObject({ path: z.string().optional().describe("Where the program is, when it is not on PATH.") }),
);
