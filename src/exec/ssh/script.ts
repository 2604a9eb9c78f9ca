import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";

// Linux allows 131,072 bytes in one argument, and the script is one.
export const MAX_SCRIPT_BYTES = 128_000;
// In these encodings a character's second byte may be one that means something to a shell.
const DOUBLE_BYTE = /^(gbk|gb18030|big5|shift_jis|euc-kr)$/;
const SWALLOWED = /[^\p{ASCII}][\\|`{}[\]~]/u;

/** Refuses a script that a host could not take, or could read differently from the grader. */
export function checkScript(settings: Settings, hosts: string[], script: string, cwd: string | undefined): void {
  if (Buffer.byteLength(script) > MAX_SCRIPT_BYTES) {
    const limit = counted(MAX_SCRIPT_BYTES, "byte");
    throw new OpsbeltError("invalid", `The command is longer than ${limit}. Send long text in several parts.`);
  }
  if (cwd?.includes("\0")) throw new OpsbeltError("invalid", "cwd cannot contain a NUL character.");
  const pair = SWALLOWED.exec(script)?.[0];
  for (const host of pair ? hosts : []) {
    const { encoding } = settings.ssh.hosts[host] ?? {};
    if (!encoding || !DOUBLE_BYTE.test(new TextDecoder(encoding).encoding)) continue;
    const cause = `In ${encoding}, the shell on ${host} could take "${pair}" for one character.`;
    throw new OpsbeltError("invalid", `${cause} Put a space or a quote between the two.`);
  }
}
