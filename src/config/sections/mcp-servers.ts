import { z } from "zod";

export const mcpServersSection = z.array(z.strictObject({ name: z.string() }));
