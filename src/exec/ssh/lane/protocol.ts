import type { SshHostConfig } from "../../../config/sections/ssh.ts";
import { shellJoin, shellQuote } from "../../../core/text.ts";
import { QUIET_ENV } from "../../quiet-env.ts";
import { DISPATCHER, STARTER, SUDO } from "./program.ts";
import { assignment, octal, pathWord } from "./words.ts";

// What cmd.exe, csh, fish or a router would act on, even between single quotes.
const ACTIVE_ANYWHERE = /[^ -~]|['\\!%^&|<>?]/g;
const MAX_FIRST_CHARACTERS = 500;

export interface Request {
  script: string;
  cwd?: string | undefined;
  sudoPassword?: string | undefined;
}

/** A forced command that is itself a shell reads this as `exit`, and so takes no later line for a command. */
export const DISPATCHER_LINE = `exit # ${evaluated(DISPATCHER)}\n`;
export const PREPARE_LINE = "prepare\n";

/**
 * The command that `ssh` is given. It means the same to every login shell, and a restricted one refuses `exec`. The
 * program travels in a variable, which keeps it out of the host's `ps`.
 */
export function laneCommand(token: string, config: SshHostConfig, first: Request | undefined): string {
  const { path = [], login_shell } = config;
  const setUp = [
    `ob_token=${token}`,
    `export ${shellJoin(Object.entries(QUIET_ENV).map(([name, value]) => `${name}=${value}`))}`,
    ...(path.length > 0 ? [`export PATH=${path.map(pathWord).join(":")}:"$PATH"`] : []),
  ];
  // Spelled out in octal, or `pgrep -f` would find the first command in the client's arguments long after its end.
  const firstRequest = octal(`ob_first=${shellQuote(first ? requestCode(first) : "")};`, /./gs);
  const program =
    firstRequest + octal(setUp.join("\n") + unindented(STARTER), ACTIVE_ANYWHERE).replaceAll("\\012", "\\n");
  const start = `sh -c 'eval "$(printf "$ob_c")"' opsbelt`;
  return `exec env ob_c='${program}' ${login_shell ? `"$SHELL" -l -c ${shellQuote(`exec ${start}`)}` : start}`;
}

export function fitsInCommand(request: Request): boolean {
  return requestCode(request).length <= MAX_FIRST_CHARACTERS;
}

export function requestLine(request: Request, change: boolean): string {
  return `${change ? "change" : "read"} ${requestCode(request)}\n`;
}

function requestCode({ script, cwd, sudoPassword }: Request): string {
  const steps = [assignment("ob_script", script)];
  if (cwd !== undefined) {
    const complaint = shellQuote("The command was not run: cwd is not a folder that can be entered.");
    steps.push(assignment("ob_before", `cd ${pathWord(cwd)} 2>&- || { echo ${complaint} >&2; exit 1; }`));
  }
  if (sudoPassword) steps.push(assignment("ob_password", sudoPassword), evaluated(SUDO));
  return [...steps, sudoPassword ? "ob_run_with_password" : "ob_run"].join(";");
}

function evaluated(code: string): string {
  return `${assignment("ob_c", unindented(code))};eval "$ob_c"`;
}

function unindented(code: string): string {
  return code.replace(/^ +/gm, "");
}
