import { z } from "zod";
import { names, risk } from "../fields.ts";

const subcommands = z.strictObject({
  safe: names.optional(),
  low: names.optional(),
  medium: names.optional(),
  high: names.optional(),
  critical: names.optional(),
});

export const programsSection = z.record(
  z.string(),
  z.strictObject({
    path: z.string().optional().describe("Where the program is, when it is not on PATH."),
    like: z.string().min(1).optional().describe("A known program that takes the same arguments, such as kubectl."),
    level: risk.optional().describe("Its level when no subcommand matches. An unknown program is otherwise high."),
    subcommands: subcommands.optional().describe('Its arguments by level: safe: [status, "queue list"].'),
  }),
);
