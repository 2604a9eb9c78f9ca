import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { approve, sandbox } from "../support/sandbox.ts";

// Stands in for ssh and sshd, so that the lanes' real shell program runs without a server. The lab has the real ones.
// A host is a folder, which is its home. Hosts named down* refuse the connection, and those named hung* never answer.
const SSH = `#!/bin/sh
while [ "$1" != -- ]; do
  case $1 in -G) listing=1 ;; -E) log=$2 ;; esac
  shift
done
[ -z "$listing" ] || exec printf 'user ops\\nhostname %s.invalid\\n' "$2"
echo "$2" >>"$HOSTS/logins"
case $2 in
  down*) echo "ssh: connect to host $2.invalid port 22: Connection refused" >"$log"; exit 255 ;;
  hung*) exec sleep 60 ;;
esac
echo "Authenticated to $2.invalid" >"$log"
cd "$HOSTS/$2" && HOME=$PWD NAME=$2 exec setsid --fork --wait sh -c "$3"
`;

/** A runtime whose hosts are folders of the test's own. `run` approves whatever asks. */
export async function withHosts(names, { ssh = {}, ...config } = {}) {
  const hosts = { ...Object.fromEntries(names.map((name) => [name, {}])), ...ssh.hosts };
  const box = sandbox({ config: { ...config, ssh: { groups: { all: names }, ...ssh, hosts } } });
  const folder = join(box.root, "hosts");
  for (const name of names) mkdirSync(join(folder, name), { recursive: true });
  box.write(join(box.root, "bin/ssh"), SSH, { mode: 0o755 });
  Object.assign(box.env, { HOSTS: folder, PATH: `${box.root}/bin:${box.env.PATH}` });
  const runtime = await box.runtime();
  return {
    box,
    runtime,
    path: (...steps) => join(folder, ...steps),
    logins: () => readFileSync(join(folder, "logins"), "utf8").trim().split("\n"),
    run: (command, args = {}, options = {}) =>
      runtime.call("ssh_execute", { command, host: "all", ...args }, { ...approve, ...options }),
  };
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}
