import { z } from "zod";
import { envName, mode, names } from "../fields.ts";

const host = z.strictObject({
  hostname: z.string().optional(),
  user: z.string().optional(),
  password_env: envName.optional(),
  mode: mode.optional(),
});

export const sshSection = z.strictObject({
  config_file: z.string().optional().describe("Given to ssh -F. Its concrete aliases are the known hosts."),
  hosts: z.record(z.string(), host).default({}),
  groups: z.record(z.string(), names).default({}),
});
