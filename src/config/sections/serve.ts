import { z } from "zod";

export const serveSection = z.strictObject({ port: z.int().optional() });
