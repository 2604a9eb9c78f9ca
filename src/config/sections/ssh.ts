import { z } from "zod";
import { envName, mode, names } from "../fields.ts";

/** A name that `ssh` cannot take for an option, a pattern, a list or shell syntax. */
export const HOST_NAME = /^\w[\w.:+-]*$/;

const name = z.string().regex(HOST_NAME, "must be letters, digits and . _ : + -, starting with a letter or digit");
const word = z.string().regex(/^[^\s"'-][^\s"']*$/, "must be one word that does not start with a dash");

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const host = z.strictObject({
  hostname: word.optional().describe("Default: what the SSH configuration says for this name."),
  user: word.optional(),
  port: z.number().int().min(1).max(65_535).optional(),
  identity_file: z.string().min(1).optional().describe("A private key."),
  proxy_jump: word.optional().describe("Jump hosts, as for ssh -J."),
  password_env: envName.optional().describe("The variable that holds the login password."),
  sudo_password_env: envName.optional().describe("The variable that holds the password that sudo asks for."),
  encoding: z
    .string()
    .refine(isEncoding, "must be a text encoding such as gbk, shift_jis or latin1")
    .optional()
    .describe("The encoding of the host's output. Default: UTF-8."),
  login_shell: z.boolean().optional().describe("Read the login profile first, for programs that it puts on PATH."),
  path: names.optional().describe("Folders to put in front of the host's PATH."),
  plain: z.boolean().optional().describe("Send each command as written, as `ssh HOST COMMAND` would."),
  mode: mode.optional().describe("This host's mode, in place of the general one."),
});

export const sshSection = z.strictObject({
  config_file: z.string().optional().describe("Given to ssh -F. Its concrete aliases are the known hosts."),
  hosts: z
    .record(
      name,
      z.preprocess((value) => value ?? {}, host),
    )
    .default({}),
  groups: z.record(name, names).default({}).describe("Names for lists of hosts."),
  parallel: z.number().int().min(1).max(1_000).default(64).describe("How many hosts a read runs on at once."),
  batch: z.number().int().min(1).max(1_000).default(5).describe("How many hosts a change runs on, after the first."),
  idle_seconds: z.number().positive().max(86_400).default(300).describe("How long an unused connection stays open."),
});

export type SshHostConfig = z.output<typeof host>;
