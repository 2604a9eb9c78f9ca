/*
 * The host's half of a lane: POSIX sh that lives in memory and writes no file, so it works on a full disk.
 * Its variables start with ob_, so that none is one that the login exported.
 *
 *   stdin -> ob_dispatch -> ob_serve -> the command, in a session of its own
 *                              `-> ob_relay x 2 -> stdout, stderr
 *
 * Lines in:   prepare | read REQUEST | change REQUEST | scan | kill SIGNAL PID... | end
 * Frames out: hello SHELL lane|once TOKEN | exit CODE | ready | members PID:SESSION:NAME[:-c]...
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
}
ob_serve_piped() { { ob_serve 5>&1 >&6 | ob_relay >&4; } 6>&1 | ob_relay; }
ob_serve_all() {
  read -r ob_loop ob_rest </proc/self/stat
  while ob_serve_piped; ob_say ready && ob_say ready >&4 && read -r ob_rest; do :; done
}`;

// With no terminal and a DISPLAY, sudo runs SUDO_ASKPASS with its prompt as the one argument. So awk serves as the
// helper and the prompt as its program, and no file is needed. The password stays in one shell's memory, and is
// handed only to a helper whose parent is sudo, once for each sudo: a wrong one must not lock the account.
export const SUDO = String.raw`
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
      for (p in tree) if (session[p] in ours) {
        flag = ""; ask = "tr \"\\000\" \"\\n\" </proc/" p "/cmdline | head -n 3 | grep -x -e -c"
        if (names[p] ~ /^(ba)?sh$/) { ask | getline flag; close(ask) }
        printf "%s:%s:%s%s ", p, session[p], names[p], flag ? ":-c" : ""
      }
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
  ob_last=read
  while read -r ob_verb ob_rest; do
    case $ob_verb in
      read | change) ob_last=$ob_verb ob_members=; printf '%s\\n' "$ob_rest" || exit ;;
      prepare) echo || exit ;;
      scan) ob_scan; ob_say "members $ob_members" >&4 ;;
      kill) kill -s $ob_rest ;;
      end) ob_last=read; break ;;
      *) break ;;
    esac
  done
  exec >/dev/null 3>&- 4>&-
  [ "$ob_last" != read ] || ob_end_command
}`;

// The first token shows in the client's arguments, so the host draws another. A host that cannot stop a command's
// processes serves one command and hangs up.
const MAIN = `
exec 3>&1 4>&2 2>/dev/null
unset ob_c
ob_kind=bash ob_shell="bash --norc" ob_setsid=setsid ob_mode=lane ob_new=$ob_token
command -v bash >/dev/null || ob_kind=sh ob_shell=sh
[ -r /proc/self/stat ] && command -v setsid >/dev/null && command -v awk >/dev/null || ob_setsid= ob_mode=once
read -r ob_new </proc/sys/kernel/random/uuid
ob_rest="hello $ob_kind $ob_mode $ob_new"
ob_say "$ob_rest" && ob_say "$ob_rest" >&4 || exit
ob_token=$ob_new
if [ $ob_mode = lane ]; then
  { [ -z "$ob_first" ] || printf '%s\\n' "$ob_first"; read -r ob_a ob_b ob_c && [ "$ob_b" = "#" ] && eval "$ob_c"; } | ob_serve_all
  exit
fi
[ -n "$ob_first" ] || { read -r ob_rest && read -r ob_verb ob_first; } || exit
if [ "$ob_verb" = change ]; then printf '%s\\n' "$ob_first" | ob_serve_piped; else eval "$ob_first" 5>&4; fi`;

/** What a first command needs. It goes in the command that `ssh` is given. */
export const STARTER = RUN + SERVE + MAIN;

/** The rest, which is the first line of input. */
export const DISPATCHER = `${SCAN}${DISPATCH}\nob_dispatch`;
