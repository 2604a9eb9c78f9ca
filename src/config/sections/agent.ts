import { z } from "zod";

export const agentSection = z.strictObject({ model: z.string().optional(), base_url: z.string().optional() });
