import type { SshHostConfig } from "../../../config/sections/ssh.ts";
import { shellJoin, shellQuote } from "../../../core/text.ts";
import { QUIET_ENV } from "../../quiet-env.ts";
import { assignment, pathWord } from "./words.ts";

/*
 * The host's half of a lane: POSIX sh that arrives on stdin, lives in memory and writes no file, so it works on a
 * full disk. Its variables start with ob_, so that none is one that the login exported.
 *
 *   stdin -> ob_dispatch -> ob_serve -> the command, in a session of its own
 *                              `-> ob_relay x 2 -> stdout, stderr
 *
 * Lines in:   read REQUEST | change REQUEST | scan | kill SIGNAL PID... | end
 * Frames out: hello SHELL lane|once | exit CODE | ready | members PID:SESSION:NAME...
 * Descriptors: 3 and 4 are the lane's stdout and stderr, 6 and 5 the command's, 7 leads to ob_keep_password.
 */

// Both streams end with the exit code. The waiting shell's own "Killed" goes to /dev/null.
const RUN = String.raw`
ob_say() { printf '\036%s%s\n' "$ob_token" "$1"; }
ob_run() {
  ( eval "$ob_before"; exec $ob_setsid $ob_shell -c -- "$ob_script" "$ob_kind" ) </dev/null 2>&5 3>&- 4>&- 5>&- 6>&- 7>&-
  ob_code=$?
  ob_say "exit $ob_code"; ob_say "exit $ob_code" >&5
}`;

// Each command gets pipes of its own, so "ready" proves that nothing it started can write into the next one's output.
// When the link is gone the relays go on reading, or a change would die of SIGPIPE.
const SERVE = `
ob_relay() { LC_ALL=C cat || exec cat >/dev/null; }
ob_serve() {
  read -r ob_request || { kill "$ob_loop"; exit; }
  eval "$ob_request"
  if [ -n "$ob_password" ]; then ob_run_with_password; else ob_run; fi
}
ob_serve_piped() { { ob_serve 5>&1 >&6 | ob_relay >&4; } 6>&1 | ob_relay; }
ob_serve_all() {
  read -r ob_loop ob_rest </proc/self/stat
  while ob_serve_piped; ob_say ready && ob_say ready >&4; do :; done
}`;

// With no terminal and a DISPLAY, sudo runs SUDO_ASKPASS with its prompt as the one argument. So awk serves as the
// helper and the prompt as its program, and no file is needed. The password stays in one shell's memory, and is
// handed only to a helper whose parent is sudo, once for each sudo: a wrong one must not lock the account.
const SUDO = String.raw`
ob_run_with_password() {
  {
    read -r ob_self ob_rest </proc/self/stat
    [ -n "$DISPLAY" ] || DISPLAY=none
    SUDO_ASKPASS=$(command -v awk)
    SUDO_PROMPT='BEGIN { if (("exec 3>&1; echo $$ >/proc/'$ob_self'/fd/7; exec sleep 9" | getline p) > 0) print p }'
    export DISPLAY SUDO_ASKPASS SUDO_PROMPT
    ob_run 7>&1 >&6
  } | ob_keep_password
}
ob_step_up() { read -r ob_rest ob_rest ob_rest ob_pid ob_rest <"/proc/$ob_pid/stat"; }
ob_is_sudo() {
  [ -e "/proc/$1" ] || { [ "$1" -gt 1 ]; return; }
  read -r ob_name <"/proc/$1/comm" && [ "$ob_name" = sudo ] && [ ! -O "/proc/$1" ]
}
ob_keep_password() {
  while read -r ob_asker; do
    case $ob_asker in '' | 0* | *[!0-9]*) continue ;; esac
    ob_pid=$ob_asker
    if ob_step_up && ob_step_up && ob_is_sudo "$ob_pid" && [ "$ob_pid" != "$ob_served" ]; then
      ob_served=$ob_pid
      printf '%s\n' "$ob_password" >"/proc/$ob_asker/fd/3"
    fi
    kill "$ob_asker"
  done
}`;

// A command's processes are those of every session that began below the lane. A process group would miss the children
// of timeout. Sessions found earlier are remembered, because a child that outlives its parent loses the link to it.
const SCAN = String.raw`
ob_scan() {
  ob_members=$(cat /proc/[0-9]*/stat | LC_ALL=C awk -v lane=$$ -v earlier="$ob_members" '
    { pid = $1; name = $2; gsub(/[^A-Za-z0-9._-]/, "", name); sub(/.*\) /, "") }
    $1 != "Z" { parent[pid] = $2; session[pid] = $4; names[pid] = name }
    END {
      for (n = split(earlier, list, " "); n > 0; n--) { split(list[n], fields, ":"); ours[fields[2]] = 1 }
      for (grew = 1; grew--; ) for (p in parent) {
        if (p in tree || !(p == lane || parent[p] in tree || session[p] in ours)) continue
        tree[p] = grew = 1
        if (session[p] != session[lane]) ours[session[p]] = 1
      }
      for (p in tree) if (session[p] in ours) printf "%s:%s:%s ", p, session[p], names[p]
    }')
}`;

// The only reader of stdin, so no command can take another's request. The end of input ends a read, not a change.
// The second look finds a command that was still starting.
const DISPATCH = `
ob_end_command() {
  ob_scan
  [ -n "$ob_members" ] || { sleep 0.3; ob_scan; }
  for ob_signal in TERM KILL KILL; do
    [ -n "$ob_members" ] || return
    for ob_member in $ob_members; do kill -s $ob_signal "\${ob_member%%:*}"; done
    sleep 1; ob_scan
  done
}
ob_dispatch() {
  trap '' PIPE
  while read -r ob_verb ob_rest; do
    case $ob_verb in
      read | change) ob_last=$ob_verb ob_members=; printf '%s\\n' "$ob_rest" || exit ;;
      scan) ob_scan; ob_say "members $ob_members" >&4 ;;
      kill) kill -s $ob_rest ;;
      end) ob_last=read; break ;;
      *) break ;;
    esac
  done
  exec >/dev/null 3>&- 4>&-
  [ "$ob_last" != read ] || ob_end_command
}`;

// A host that cannot stop a command's processes serves one command and hangs up.
const MAIN = `
exec 3>&1 4>&2 2>/dev/null
unset ob_a ob_b ob_c
ob_kind=bash ob_shell="bash --norc"
command -v bash >/dev/null || ob_kind=sh ob_shell=sh
ob_setsid=setsid ob_mode=lane
[ -r /proc/self/stat ] && command -v setsid >/dev/null && command -v awk >/dev/null || ob_setsid= ob_mode=once
ob_say "hello $ob_kind $ob_mode" && ob_say "hello $ob_kind $ob_mode" >&4 || exit
if [ $ob_mode = lane ]; then ob_dispatch | ob_serve_all; exit; fi
read -r ob_verb ob_rest || exit
if [ "$ob_verb" = change ]; then printf '%s\\n' "$ob_rest" | ob_serve_piped; else eval "$ob_rest"; ob_run 5>&4; fi`;

// Short, because ps shows it, and the same to every login shell from dash to fish. A restricted shell refuses exec.
const BOOTSTRAP = `exec sh -c 'read -r ob_a ob_b ob_c && [ "$ob_b" = "#" ] && eval "$ob_c"' opsbelt`;

/** The command that `ssh` is given. */
export function laneCommand({ login_shell }: SshHostConfig): string {
  return login_shell ? `exec "$SHELL" -l -c ${shellQuote(BOOTSTRAP)}` : BOOTSTRAP;
}

/** The first line of input. A forced command that is itself a shell reads it as `exit`, and so runs nothing. */
export function laneProgram(token: string, { path = [], sudo_password_env }: SshHostConfig): string {
  const quiet = Object.entries(QUIET_ENV).map(([name, value]) => `${name}=${value}`);
  const code = [RUN, SERVE, sudo_password_env ? SUDO : "", SCAN, DISPATCH].join("").replace(/^ +/gm, "");
  const program = [
    `ob_token=${token}`,
    `export ${shellJoin(quiet)}`,
    ...(path.length > 0 ? [`export PATH=${path.map(pathWord).join(":")}:"$PATH"`] : []),
    code + MAIN,
  ];
  return `exit # ${assignment("ob_c", program.join("\n"))};eval "$ob_c"\n`;
}

export interface Request {
  script: string;
  cwd?: string | undefined;
  sudoPassword?: string | undefined;
}

export function requestLine({ script, cwd, sudoPassword }: Request, change: boolean): string {
  const parts = [assignment("ob_script", script)];
  if (cwd !== undefined) {
    const complaint = shellQuote(`Cannot enter the folder ${cwd}, so the command was not run. Correct cwd.`);
    parts.push(
      assignment("ob_before", `cd ${pathWord(cwd)} 2>/dev/null || { printf '%s\\n' ${complaint} >&2; exit 1; }`),
    );
  }
  if (sudoPassword) parts.push(assignment("ob_password", sudoPassword));
  return `${change ? "change" : "read"} ${parts.join(";")}\n`;
}
