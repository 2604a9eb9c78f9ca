import { z } from "zod";
import { envName } from "../fields.ts";

export const servicesSection = z.record(
  z.string(),
  z.strictObject({ type: z.string(), url: z.string(), token_env: envName.optional() }),
);
