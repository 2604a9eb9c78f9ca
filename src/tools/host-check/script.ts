/** Probes that have not answered by then are given up on, and named in the report. */
export const PROBE_SECONDS = 5;
/** A longer line could be split, on its way through a pipe, by another probe's. */
export const LINE_BYTES = 480;
export const ERROR_LINES = 200;
const MAX_OTHER_MOUNTS = 100;

// The script only reads. It makes no temporary file, not even for a here-document, because the disk may be full,
// and signals only its own children. It has no doubled backslash, which a fish login shell would halve.

const FACTS = String.raw`
facts() {
  echo "uname:$(uname -snr)"
  if [ "$system" = Linux ]; then
    echo "cores:$(nproc || grep -c ^processor /proc/cpuinfo)"
    grep -sH . /proc/loadavg /proc/uptime /proc/pressure/memory /proc/pressure/io
    grep -sHE '^(PRETTY_NAME|Mem|Swap[TF]|Buffers|Cached)' /etc/os-release /proc/meminfo
    cd /sys/fs/cgroup && grep -sHE '^([0-9]|(total_)?inactive_file )' memory.max memory.current memory.stat \
      memory/memory.limit_in_bytes memory/memory.usage_in_bytes memory/memory.stat
  else
    echo "now:$(date +%s)"
    for key in hw.ncpu hw.memsize vm.loadavg kern.boottime; do echo "$key:$(sysctl -n $key)"; done
    vm_stat
  fi
}`;

const DISKS = String.raw`
space() { $limit df -Pk "$@"; echo inodes; $limit df -Pi "$@"; }
disks() {
  [ "$system" = Linux ] && [ -r /proc/self/mountinfo ] || { probe disks disks space -l; wait; return; }
  virtual='proc|sysfs|devpts|devtmpfs|cgroup2?|autofs|nsfs|mqueue|ramfs|bpf|hugetlbfs|binfmt_misc|rpc_pipefs|squashfs'
  plumbing='/(proc|sys)/|/run/(credentials|netns)/|/(etc/(hosts|hostname|resolv.conf)|dev/termination-log) '
  containers='[^ ]*/(docker|containerd|containers|kubelet|k3s)/[^ ]* .* - (overlay|tmpfs) '
  grep -Ev -e " - ($virtual) " -e "^([^ ]+ ){4}($plumbing|$containers)" /proc/self/mountinfo |
    sed -n 's/[\]/&0/g; s/^[^ ]* [^ ]* \([^ ]*\) [^ ]* \([^ ]*\) rw.* - \([^ ]*\) [^ ]* /\1 \2 \3 /p' | {
    seen= others=0
    while read -r device folder type options; do
      case "$seen " in *" $device "*) continue ;; esac
      seen="$seen $device" folder=$(printf %b "$folder" | tr -d '\n') state=rw
      case ",$options," in *,ro,* | *,emergency_ro,*) state=ro ;; esac
      printf 'mounts %s %s %s\n' "$state" "$type" "$folder"
      case $type in
        ext[234] | xfs | btrfs | zfs | f2fs | vfat | tmpfs | overlay) set -- "$@" "$folder" ;;
        # Anything else may hang on its server, so it is asked by itself.
        *) [ $((others += 1)) -gt ${MAX_OTHER_MOUNTS} ] || probe "disks$others" "mount $folder" space "$folder" ;;
      esac
    done
    [ $others -le ${MAX_OTHER_MOUNTS} ] || echo "more-mounts ! only the first ${MAX_OTHER_MOUNTS} of $others network and FUSE mounts"
    [ $# = 0 ] || probe disks disks space "$@"
    wait
  }
}`;

// ps gives a process's average since it started. What matters is now, so /proc is sampled: briefly, and for
// longer when something is busy, so that a burst is not taken for a hog.
const PROCESSES = String.raw`
sampler='
function sample(  command, line, field, n, pid, opening) {
  split("", previous); for (pid in ticks) previous[pid] = ticks[pid]
  split("", ticks); split("", cpu); split("", size)
  earlier = clock; clock = zombies = blocked = count = busy = 0; before = total
  command = "cat /proc/uptime /proc/stat /proc/self/stat /proc/[0-9]*/stat"
  while ((command | getline line) > 0) {
    if (!clock) { split(line, field, " "); clock = field[1] * 100; own = ""; continue }
    if (line ~ /^cpu /) total = line
    if (line !~ /^[0-9]+ [(]/ || !match(line, /[)] [^)]*$/)) continue
    opening = index(line, "("); pid = substr(line, 1, opening - 2)
    name[pid] = substr(line, opening + 1, RSTART - opening - 1)
    n = split(substr(line, RSTART + 2), field, " ")
    if (own == "") own = field[4]
    if (n < 22 || (field[4] == own && own != 0)) continue
    count++; zombies += (field[1] == "Z"); blocked += (field[1] == "D" && state[pid] == "D"); state[pid] = field[1]
    ticks[pid] = field[12] + field[13]; size[pid] = field[22] + 0
    if (earlier && clock > earlier) busy += cpu[pid] = 100 * (ticks[pid] - previous[pid]) / (clock - earlier)
  }
  close(command)
}
function top(values, least,  round, pid, best, taken) {
  for (round = 0; round < 5; round++) {
    best = ""
    for (pid in values) if (!(pid in taken) && values[pid] >= least && (best == "" || values[pid] > values[best])) best = pid
    if (best != "") taken[best] = chosen[best] = 1
  }
}
BEGIN {
  sample(); system("sleep 0.15 || sleep 1"); sample()
  if (busy >= 25) { system("sleep 0.6 || sleep 1"); sample(); print "before", before; print "after", total }
  print "count", count, zombies, blocked
  top(cpu, 1); top(size, 1)
  for (pid in chosen) files = files " /proc/" pid "/status /proc/" pid "/cgroup"
  while ((getline line < "/etc/passwd") > 0) { split(line, field, ":"); if (!(field[3] in login)) login[field[3]] = field[1] }
  while ((("cat /dev/null" files) | getline line) > 0) {
    split(line, field, " ")
    if (field[1] == "Pid:") pid = field[2]
    else if (field[1] == "Uid:") user[pid] = (field[3] in login) ? login[field[3]] : field[3]
    else if (field[1] == "VmRSS:") kilobytes[pid] = field[2]
    else if (line ~ /^[0-9]+:/ && match(line, "[^/]+[.]service$")) unit[pid] = substr(line, RSTART)
  }
  for (pid in user) print pid, user[pid], cpu[pid] + 0, kilobytes[pid] + 0, (pid in unit) ? unit[pid] : "-", name[pid]
}'
processes() {
  if [ "$system" = Linux ]; then
    awk "$sampler" || echo "! needs awk and /proc"
  else
    list=$(ps -A -o pid= -o user= -o pcpu= -o rss= -o comm=) || echo "! ps failed"
    for column in 3 4; do printf '%s\n' "$list" | sort -rnk $column | head -n 5; done |
      while read -r pid user cpu size name; do printf '%s\n' "$pid $user $cpu $size - $name"; done
  fi
}`;

const SERVICES = String.raw`
units() {
  [ -d /run/systemd/system ] || { echo "! no systemd"; return; }
  list=$($limit systemctl list-units --state=failed,auto-restart --plain --no-legend --full --no-pager) ||
    { echo "! systemctl failed"; return; }
  printf '%s\n' "$list"
  printf '%s\n' "$list" | head -n 5 | while read -r unit rest; do
    run=$([ -z "$unit" ] || $limit systemctl show -p InvocationID -- "$unit" | cut -d = -f 2)
    [ -z "$run" ] || probe "said:$unit" "the log of $unit" $limit journalctl -qn 20 -o cat "_SYSTEMD_INVOCATION_ID=$run" >&3
    wait
  done
}
ports() {
  if [ "$system" != Linux ]; then netstat -an -p tcp | grep LISTEN; return; fi
  list=$($limit ss -tlnp) || list=$($limit netstat -tlnp) || {
    list=$(grep -h ' 0A ' /proc/net/tcp /proc/net/tcp6)
    [ -r /proc/net/tcp ] || echo "! needs ss, netstat or /proc"
  }
  # ss names every worker that shares a port, and pads all lines to match.
  printf '%s\n' "$list" | sed 's/(("[^)]*).*(\("[^"]*",pid=\)/((\1/; s/  */ /g'
}
errors() {
  if [ -d /run/systemd/system ] && [ -n "$($limit journalctl --system -qn 1)" ]; then
    echo "from journal"
    $limit journalctl -q -p err --since=-1h -n ${ERROR_LINES} -o short-iso --no-pager || echo "! journalctl failed"
    return
  fi
  for file in /var/log/syslog /var/log/messages /var/log/system.log; do
    [ -f $file ] && [ -r $file ] || continue
    echo "from $file"
    tail -n 2000 $file | grep -aiE 'err(or)?[^a-z]|fail|fatal|crit|emerg|panic|out of memory' | tail -n ${ERROR_LINES}
    return
  done
  echo "! no system log that this user can read"
}`;

/**
 * Runs every probe at once. Each line is `TAG TEXT`, between `begin LABEL` and `done LABEL`.
 * Probes write to a pipe of the script's own, so one that hangs cannot keep the caller's streams open.
 */
export const SCRIPT: string = String.raw`
exec 2>/dev/null </dev/null
cd /
export LC_ALL=C PATH="$PATH:/usr/bin:/bin:/usr/sbin:/sbin"
system=$(uname -s) limit="timeout -s KILL ${PROBE_SECONDS + 1}"
# This ends a probe that was given up on. The timeout of BusyBox is passed over: it leaves watchers behind.
timeout --version >/dev/null || limit=
probe() {
  printf 'begin %s\n' "$2"
  (
    tag=$1 label=$2
    shift 2
    "$@" | while IFS= read -r line; do printf '%.${LINE_BYTES}s\n' "$tag $line"; done
    printf 'done %s\n' "$label"
  ) &
}
${FACTS}${DISKS}${PROCESSES}${SERVICES}
{
  sleep ${PROBE_SECONDS} &
  timer=$!
  (
    for name in processes facts units ports errors; do probe $name $name $name; done
    disks &
    wait
    kill $timer
  ) 3>&1 &
  probes=$!
  wait $timer
  kill $probes
  wait $probes
  echo end
} | while IFS= read -r line; do
  printf '%s\n' "$line"
  [ "$line" != end ] || break
done
`;
