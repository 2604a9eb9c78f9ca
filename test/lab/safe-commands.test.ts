import { beforeAll, expect, test } from "vitest";
import { CONTEXT, grade, readSet, SETS } from "../risk/labelled.ts";
import { type Docker, startDocker } from "./components/docker.ts";
import { scratch, writeFiles } from "./components/process.ts";

/** Clients of other hosts and servers: with nothing to talk to they would show nothing. */
const CLIENT =
  /^(curl|wget|https?|ssh.*|scp|rsync|ping6?|mtr|trace\w+|dig|host|nslookup|getent|whois|nc|telnet|socat|openssl|aws|gcloud|gsutil|az|gh|kubectl|helm|flux|argocd|docker.*|podman|crictl|terraform|tofu|psql|pg_\w+|mysql.*|redis-cli|mongosh|etcdctl|kafka.*|ansible.*|npm|pip3?|apt.*|ntp\w+|chronyc|showmount|resolvectl|rabbitmq.*|vault|consul|nomad|dnf|yum|snap|certbot|ceph|nodetool|k3s|kubeadm)$/;

const commands = SETS.flatMap(readSet)
  .filter(({ max }) => max === "safe")
  .map(({ command }) => command)
  .filter((command) => {
    const { risk, parts } = grade(command);
    const programs = parts.flatMap(({ words = [], wrappers = [] }) => [words, ...wrappers].map(([name]) => name ?? ""));
    return (
      risk === "safe" &&
      !command.includes("/dev/tcp") &&
      !programs.some((name) => CLIENT.test(name)) &&
      !parts.some((part) => part.origin)
    );
  });

// Every file that a command names is made first, so that a command that would change it can.
const named = new Set(
  commands.flatMap((command) => command.match(/(?<=[ <])(\/(etc|var|srv|opt|tmp)\/[\w/-]+|[\w/-]+)\.[a-z]+\b/g) ?? []),
);

const SETUP = `
  mkdir -p ${CONTEXT.cwd} && cd ${CONTEXT.cwd}
  while read -r file; do [ -e "$file" ] || { mkdir -p "$(dirname "$file")" && seq 9 > "$file"; }; done < /job/files
  # top and the JVM make these empty folders whenever they start.
  mkdir -pm 700 ~/.config ~/.config/procps; mkdir /tmp/hsperfdata_root
  git init -q && git add . && git -c user.name=lab -c user.email=lab@lab.invalid commit -qm first
  sleep 1.1; git status > /dev/null`;

// Two caches are left out: git refreshes the times in its index as it reads, and nstat keeps the counters it last saw.
const SNAPSHOT = `find / -xdev ! -type d ! -path '*/.git/index' ! -name '.nstat.u*' -printf '%p %m %u %s %T@\\n' -o -type d -printf '%p %m %u\\n' | sort`;

let engine: Docker;
beforeAll(async () => {
  engine = await startDocker();
  return engine.stop;
});

test("commands that are labelled and graded safe leave a container's files as they were", async () => {
  const job = scratch("job");
  writeFiles(job, {
    files: `${[...named].join("\n")}\n`,
    "bin/sudo": '#!/bin/sh\nexec "$@"\n',
    ...Object.fromEntries(commands.map((command, index) => [`commands/${index}`, command])),
  });
  // The image has only BusyBox, so this machine's programs are lent to it, read-only.
  const lent = [
    "/usr:/usr",
    "/usr/bin:/bin",
    "/usr/lib:/lib",
    "/usr/lib64:/lib64",
    "/etc/alternatives:/etc/alternatives",
    `${job}:/job`,
  ];
  const env = [
    `HOME=${CONTEXT.home}`,
    "PATH=/shims:/usr/sbin:/usr/bin",
    "AWS_EC2_METADATA_DISABLED=true",
    "CHECKPOINT_DISABLE=1",
  ];
  const options = [...lent.flatMap((mount) => ["-v", `${mount}:ro`]), ...env.flatMap((each) => ["-e", each])];
  await engine.docker("run", "-d", "--name", "box", "--network", "none", ...options, engine.image);
  const inside = (script: string) => engine.docker("exec", "box", "bash", "-c", script);

  await inside(`install -D /job/bin/sudo /shims/sudo; ${SETUP}`);
  const before = await inside(SNAPSHOT);
  const statuses = await inside(
    `cd ${CONTEXT.cwd}; ls /job/commands/* | xargs -P4 -I{} sh -c 'timeout -s KILL 2 bash {} > /dev/null 2>&1 < /dev/null; echo $?'`,
  );
  const succeeded = statuses.split("\n").filter((status) => status === "0").length;
  console.log(`${commands.length} commands ran, and ${succeeded} ended with status 0`);
  expect(succeeded).toBeGreaterThan(commands.length / 3);
  expect((await inside(SNAPSHOT)).split("\n")).toEqual(before.split("\n"));

  await inside("date >> /etc/passwd");
  expect(await inside(SNAPSHOT), "the snapshot must notice a change").not.toBe(before);
});
