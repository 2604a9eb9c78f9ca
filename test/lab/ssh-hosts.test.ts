import { beforeAll, describe, expect, test } from "vitest";
import { type Host, startHost } from "./components/host.ts";
import { writeSshConfig } from "./components/ssh-config.ts";
import { client, processes, relayTo, SOON } from "./ssh/support.ts";

const PASSWORD = `s3cret 'pässword' \\ "x"`;
const SHELLS = { bash: "/bin/bash", dash: "/bin/dash", zsh: "/bin/zsh", fish: "/usr/bin/fish", ash: "/opt/bb/ash" };
const NOISE = "echo Welcome; printf 'no newline'; echo complaint >&2; sleep 1";

let host: Host;
beforeAll(async () => {
  host = await startHost({
    users: {
      ...Object.fromEntries(Object.entries(SHELLS).map(([user, shell]) => [user, { shell }])),
      noisy: { home: { ".bashrc": NOISE } },
      profiled: { home: { ".bash_profile": "echo hi; PATH=$HOME/bin:$PATH", "bin/mytool": "#!/bin/sh\necho found\n" } },
      restricted: { shell: "/bin/rbash" },
      minimal: { shell: "/bin/dash" },
      forced: {},
      stdinshell: {},
      windows: {},
      admin: { password: PASSWORD, sudo: "ALL=(ALL) ALL" },
      narrow: { password: PASSWORD, sudo: "ALL=(root) /usr/bin/id" },
      trusted: { sudo: "ALL=(ALL) NOPASSWD: ALL" },
      cramped: { password: PASSWORD, sudo: "ALL=(ALL) ALL" },
    },
    files: {
      "/etc/banner": "Authorised use only\n",
      "/opt/gate":
        '#!/bin/sh\ncase $SSH_ORIGINAL_COMMAND in "uname -s" | "sleep 4001") exec $SSH_ORIGINAL_COMMAND ;; esac\necho refused >&2\nexit 255\n',
      // A stand-in for cmd.exe: it knows one command and no POSIX syntax.
      "/opt/cmd":
        '#!/bin/sh\n[ "$SSH_ORIGINAL_COMMAND" = whoami ] && exec printf \'pc\\\\user\\r\\n\'\necho "is not recognized as an internal or external command" >&2\nexit 1\n',
    },
    tmpfs: { "/tmp": "1m", "/var/tmp": "1m", "/home/cramped": "1m" },
    sshd: [
      ...["Match User noisy", "Banner /etc/banner"],
      ...["Match User ash", "SetEnv PATH=/opt/bb"],
      ...["Match User minimal", "SetEnv PATH=/opt/minimal"],
      ...["Match User forced", "ForceCommand /opt/gate"],
      ...["Match User stdinshell", "ForceCommand /bin/sh"],
      ...["Match User windows", "ForceCommand /opt/cmd"],
    ],
  });
  await host.exec(`mkdir /opt/bb /opt/minimal && busybox --install -s /opt/bb && chown cramped /home/cramped
    for name in sh env cat sleep id; do ln -s /usr/bin/$name /opt/minimal; done`);
  return host.stop;
});

const connect = (hosts = {}, env = {}) => client(host.sshConfig, { ssh: { hosts }, env });

describe.each(Object.keys(SHELLS))("a login shell of %s", (user) => {
  test("runs scripts unchanged, and stops them", async () => {
    const { run, runtime } = await connect();
    const script = `for word in 'it'\\''s' "a\\\\b" 日本 '!$x'; do\n  printf '%s|' "$word"\ndone\ncat <<EOF >&2\n$PAGER\nEOF\nexit 3`;
    expect((await run(user, script)).data).toEqual({ stdout: "it's|a\\b|日本|!$x|", stderr: "cat\n", exit_code: 3 });
    const survey = await runtime.ssh.survey(user, ["~/new/file", "/bin/cat"], new AbortController().signal);
    expect(survey.shell).toBe(user === "ash" ? "sh" : "bash");
    expect([...survey.paths.values()]).toEqual([
      { type: "missing", realPath: `/home/${user}/new/file` },
      { type: "file", realPath: "/usr/bin/cat" },
    ]);
    expect((await run(user, "kill -9 $$")).text).toBe("[exit_code=137]");
    expect((await run(user, "timeout 99 sleep 4002 | cat", { timeout: 1 })).text).toContain("was stopped");
    expect(processes(/^sleep 4002/)).toEqual([]);
  });
});

test("a banner and a noisy, slow start-up file are in no result", async () => {
  const { run } = await connect();
  for (const word of ["first", "second"])
    expect((await run("noisy", `echo ${word}`)).text).toBe(`${word}\n[exit_code=0]`);
});

test("a program that only the login profile finds", async () => {
  expect((await (await connect()).run("profiled", "mytool")).text).toContain("ssh.hosts.profiled.login_shell");
  for (const setting of [{ login_shell: true }, { path: "~/bin" }]) {
    const { run } = await connect({ profiled: setting });
    expect((await run("profiled", "mytool")).text).toBe("found\n[exit_code=0]");
  }
  const { run } = await connect({ fish: { login_shell: true }, zsh: { login_shell: true } });
  expect((await run("fish,zsh", "echo ok")).text).toContain("2 ok");
});

test("a path behind a folder that cannot be searched is not called missing", async () => {
  await host.exec("mkdir -m 700 /srv && echo precious > /srv/data && ln -s /srv/data /home/trusted/link");
  const { runtime } = await connect();
  for (const user of ["trusted", "ash"]) {
    const survey = await runtime.ssh.survey(user, ["/srv/data", "/home/trusted/link"], new AbortController().signal);
    expect(survey.paths.size).toBe(0);
  }
});

describe("hosts that cannot hold a lane", () => {
  test("without setsid, each command has a session of its own, and a timeout says it may run on", async () => {
    const { run } = await connect();
    expect((await run("minimal", "echo $PAGER; pwd; exit 255", { cwd: "/etc" })).text).toBe(
      "cat\n/etc\n[exit_code=255]",
    );
    expect((await run("minimal", "echo a > note; cat note")).text).toBe("a\n[exit_code=0]");
    const long = "i=0; while [ $((i += 1)) -le 50000 ]; do echo line; done >&2";
    expect((await run("minimal", long)).data.stderr).toBe("line\n".repeat(50_000));
    const { text } = await run("minimal", "echo begun; sleep 9", { timeout: 3 });
    expect(text).toMatch(/^begun\n.*may still be running/);
  });

  test("a forced command gets each command as written", async () => {
    const { run } = await connect();
    expect((await run("forced", "uname -s")).text).toBe("Linux\n[exit_code=0]");
    expect((await run("forced", "id")).data).toEqual({ stdout: "", stderr: "refused\n", exit_code: 255 });
    expect((await run("forced", "-V")).data.stderr).toBe("refused\n");
    expect((await run("forced", "uname -s", { cwd: "/etc" })).text).toContain("cwd cannot be set");
    const results = await Promise.all(Array.from({ length: 20 }, () => run("forced", "uname -s")));
    expect(results.every(({ status }) => status === "ok")).toBe(true);
  });

  test("there, a timeout and a lost link are told apart from an exit code", async () => {
    const relay = await relayTo(host);
    const config = writeSshConfig({ forced: { port: relay.port, user: "forced" } });
    const { run } = await client(config, { ssh: { hosts: { forced: { plain: true } } } });
    expect((await run("forced", "sleep 4001", { timeout: 4 })).text).toContain("may still be running");
    const call = run("forced", "sleep 4001");
    await expect.poll(() => processes(/^sleep 4001/).length, SOON).toBe(2);
    relay.drop();
    expect(await call).toMatchObject({ status: "error", fault: "lost" });
    await relay.stop();
    expect(await run("forced", "uname -s")).toMatchObject({ fault: "unreachable" });
  });

  test("a forced shell that reads its input runs nothing of the attempt at a lane", async () => {
    const { run } = await connect();
    expect((await run("stdinshell", "echo ran")).text).toBe("[exit_code=0]");
  });

  test("a restricted shell keeps its restrictions", async () => {
    const { run } = await connect();
    expect((await run("restricted", "whoami")).data.stdout).toBe("restricted\n");
    expect((await run("restricted", "cd /")).text).toContain("restricted");
  });

  test("on a host that is not POSIX, plain words run and shell syntax asks", async () => {
    const { runtime } = await connect();
    const call = (command) => runtime.call("ssh_execute", { host: "windows", command });
    expect((await call("whoami")).text).toContain("pc\\user");
    expect(await call("echo 'a & del b'")).toMatchObject({ status: "pending", risk: "high" });
  });
});

describe("sudo", () => {
  const withPassword = (user, password = PASSWORD) =>
    connect({ [user]: { sudo_password_env: "SUDO_PW" } }, { SUDO_PW: password });

  test("without a password it fails at once with the reason", async () => {
    const { run } = await connect();
    const result = await run("admin", "sudo id -u");
    expect(result).toMatchObject({ status: "failed", exit_code: 1 });
    expect(result.text).toContain("ssh.hosts.admin.sudo_password_env");
    expect((await run("trusted", "sudo id -u")).text).toBe("0\n[exit_code=0]");
  });

  test("runs as written, so a rule for one program works", async () => {
    const { run } = await withPassword("narrow");
    expect((await run("narrow", "sudo id -u")).text).toBe("0\n[exit_code=0]");
    expect((await run("narrow", "sudo whoami")).text).toContain("not allowed to execute '/usr/bin/whoami'");
  });

  test.each([
    ["echo piped | sudo cat", "piped\n"],
    ["sudo cat; sudo -k; sudo -u nobody whoami", "nobody\n"],
    ["timeout 20 /usr/bin/sudo id -u", "0\n"],
    ["echo -u | xargs sudo id", "0\n"],
  ])("gets its password in: %s", async (command, stdout) => {
    const { run } = await withPassword("admin");
    expect((await run("admin", command)).data).toEqual({ stdout, stderr: "", exit_code: 0 });
  });

  test("the password reaches nothing else", async () => {
    const { runtime } = await withPassword("admin");
    const script = `sudo id -u; cat; set; env; sudo env; cat /proc/[0-9]*/cmdline; sudo cat /proc/[0-9]*/environ
      echo asking; "$SUDO_ASKPASS" "$SUDO_PROMPT"; sudo grep -rs s3cret /tmp /run /dev/shm /home /var/tmp`;
    let raw = "";
    const write = (_stream, chunk) => {
      raw += chunk;
    };
    await runtime.ssh.run(
      "admin",
      { script, sudo: true },
      { sink: { write }, signal: new AbortController().signal, change: false },
    );
    expect(raw).toMatch(/^0\n[\s\S]*asking\n/);
    expect(raw).not.toContain("s3cret '");
  });

  test("a prompt of the caller's choosing is never run", async () => {
    const { run } = await withPassword("admin");
    const prompt = `'BEGIN { print "x" > "/home/admin/ran" }'`;
    for (const command of [`sudo -p ${prompt} id`, `sudo "--pro"mpt=${prompt} id`, `SUDO_PROMPT=${prompt}; sudo id`]) {
      expect((await run("admin", command)).exit_code).toBe(1);
    }
    expect(await host.exec("ls /home/admin")).toBe("");
  });

  test("a wrong password is tried once", async () => {
    const { run } = await withPassword("admin", "not-the-password");
    const { text } = await run("admin", "sudo id");
    expect(text).toContain("1 incorrect password attempt");
    expect(text).toContain("did not accept the password in SUDO_PW");
  });

  test("a timeout stops what runs as root, or says that it could not", async () => {
    const { run } = await connect();
    await run("trusted", "true");
    expect((await run("trusted", "sudo sleep 4003", { timeout: 1 })).text).toContain("was stopped");
    expect(processes(/^sleep 4003/)).toEqual([]);
    const { text } = await run("trusted", `sudo sh -c 'trap "" INT TERM HUP; exec sleep 30'`, { timeout: 1 });
    expect(text).toMatch(/may still be running[\s\S]*Could not stop: .*sleep \(pid \d+\)/);
  });
});

test("a host whose every disk is full can be examined and repaired, with sudo", async () => {
  const folders = "/tmp /var/tmp /home/cramped /dev/shm";
  await host.exec(`for folder in ${folders}; do cat /dev/zero > $folder/filler; done; true`);
  const { run } = await connect({ cramped: { sudo_password_env: "SUDO_PW" } }, { SUDO_PW: PASSWORD });
  expect((await run("cramped", `df ${folders} | grep -c 100%`)).data.stdout).toBe("4\n");
  expect((await run("cramped", "sleep 4004", { timeout: 1 })).text).toContain("was stopped");
  expect((await run("cramped", "sudo rm /tmp/filler /var/tmp/filler /dev/shm/filler ~/filler")).text).toBe(
    "[exit_code=0]",
  );
  expect((await run("cramped", `df ${folders} | grep -c 100%`)).data.stdout).toBe("0\n");
});
