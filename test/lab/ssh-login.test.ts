import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { freePort, run as program, scratch, startDaemon, writeFiles } from "./components/process.ts";
import { writeSshConfig } from "./components/ssh-config.ts";
import { type Sshd, startSshd } from "./components/sshd.ts";
import { client, processes, relayTo } from "./ssh/support.ts";

const PASSWORD = `p@ss "wörd' $(x) \\n`;
const keys = scratch("keys");

let sshd: Sshd;
beforeAll(async () => {
  for (const name of ["ca", "certified", "other"]) {
    await program(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", join(keys, name)]);
  }
  await program(["ssh-keygen", "-q", "-s", join(keys, "ca"), "-I", "test", "-n", "ops", join(keys, "certified.pub")]);
  sshd = await startSshd({
    users: {
      ops: {},
      typed: { password: PASSWORD },
      gate: { password: "gate-password" },
      coded: { password: "135790" },
    },
    etc: {
      "pam.d/sshd": "auth required pam_unix.so\naccount required pam_permit.so\nsession required pam_permit.so\n",
    },
    config: [
      ...[`TrustedUserCAKeys ${keys}/ca.pub`, "UsePAM yes", "KbdInteractiveAuthentication yes"],
      ...["Match User typed,gate", "AuthenticationMethods password"],
      ...["Match User coded", "AuthenticationMethods keyboard-interactive"],
    ],
  });
  return sshd.stop;
});

const alias = (user, ...lines) => ({ port: sshd.port, user, lines });
const connect = (aliases, options) => client(writeSshConfig(aliases), options);
const fingerprint = async (file) => (await program(["ssh-keygen", "-lf", file])).split(" ")[1];

function knownHosts(content) {
  const file = join(scratch("known"), "hosts");
  writeFileSync(file, content);
  return file;
}

/** A configuration that knows the server and offers no key of its own. */
function keyless(...lines) {
  const folder = scratch("config");
  const usual = ["HostName 127.0.0.1", `Port ${sshd.port}`, "User ops", "HostKeyAlias lab"];
  writeFiles(folder, {
    config: ["Host web", ...lines, ...usual, `UserKnownHostsFile ${sshd.knownHostsFile}`].join("\n"),
  });
  return join(folder, "config");
}

describe("host keys", () => {
  test.each(["ask", "no"])(
    "a changed key is refused with both fingerprints, under StrictHostKeyChecking %s",
    async (value) => {
      const file = knownHosts(`# old\nlab ${readFileSync(`${keys}/other.pub`, "utf8")}`);
      const { run } = await connect({
        web: alias("ops", `UserKnownHostsFile ${file}`, `StrictHostKeyChecking ${value}`),
      });
      const result = await run("web", "whoami");
      expect(result).toMatchObject({ status: "error", fault: "unreachable" });
      expect(result.text).toContain(await fingerprint(`${keys}/other.pub`));
      expect(result.text).toContain(await fingerprint(`${sshd.hostKeyFile}.pub`));
      expect(result.text).toContain(`ssh-keygen -f ${file} -R lab`);
    },
  );

  test("an unknown key is refused with the fix, and works once it is known", async () => {
    const file = knownHosts("");
    const { run } = await connect({ web: alias("ops", `UserKnownHostsFile ${file}`, "StrictHostKeyChecking ask") });
    expect((await run("web", "whoami")).text).toMatch(/host key of lab is not known.*run `ssh -F \S+ web` once/);
    expect(readFileSync(file, "utf8")).toBe("");
    copyFileSync(sshd.knownHostsFile, file);
    expect((await run("web", "whoami")).data.stdout).toBe("ops\n");
  });

  test("the user's own accept-new is followed", async () => {
    const lines = [`UserKnownHostsFile ${knownHosts("")}`, "StrictHostKeyChecking accept-new"];
    const { run } = await connect({ web: alias("ops", ...lines) });
    expect((await run("web", "whoami")).text).toBe("ops\n[exit_code=0]");
  });
});

describe("keys", () => {
  test("a certificate", async () => {
    const { run } = await client(keyless(`IdentityFile ${keys}/certified`));
    expect((await run("web", "whoami")).data.stdout).toBe("ops\n");
  });

  test("an agent, with ForwardAgent", async () => {
    const env = { SSH_AUTH_SOCK: join(scratch("agent"), "socket") };
    const agent = startDaemon(["ssh-agent", "-D", "-a", env.SSH_AUTH_SOCK]);
    onTestFinished(agent.stop);
    await agent.ready(() => program(["ssh-add", sshd.identityFile], { env }));
    const { run } = await client(keyless("ForwardAgent yes", "IdentityFile none"), { env });
    const wanted = await fingerprint(`${sshd.identityFile}.pub`);
    const results = await Promise.all([1, 2].map(() => run("web", "sleep 0.5; ssh-add -l")));
    for (const { text } of results) expect(text).toContain(wanted);
  });

  test("a key that is refused gets the fix", async () => {
    const { run } = await client(keyless(`IdentityFile ${keys}/other`));
    expect((await run("web", "whoami")).text).toMatch(/Could not log in to web: .*Permission denied.*ssh-add/);
  });

  test("a host that only opsbelt's configuration names", async () => {
    const hosts = { db: { hostname: "127.0.0.1", port: sshd.port, user: "ops", identity_file: `${keys}/certified` } };
    const folder = scratch("config");
    writeFiles(folder, { config: `HostKeyAlias lab\nUserKnownHostsFile ${sshd.knownHostsFile}\n` });
    const { run, runtime } = await client(join(folder, "config"), { ssh: { hosts } });
    expect(await runtime.ssh.resolve(undefined)).toEqual([{ name: "db", user: "ops" }]);
    expect((await run(undefined, "whoami")).data.stdout).toBe("ops\n");
  });
});

describe("the SSH configuration", () => {
  test("~/.ssh/config with Include and Match needs no configuration of opsbelt's", async () => {
    const box = sandbox();
    box.write(join(box.home, ".ssh/config"), "Match originalhost web\n  User ops\nMatch all\nInclude conf.d/*.conf\n");
    box.write(join(box.home, ".ssh/conf.d/a.conf"), readFileSync(writeSshConfig({ web: alias("root") })));
    const runtime = await box.runtime();
    expect(await runtime.ssh.resolve("web")).toEqual([{ name: "web", user: "ops" }]);
    expect((await runtime.call("ssh_execute", { command: "whoami" })).data.stdout).toBe("ops\n");
  });

  test("directives for interactive use do no harm, and doctor names them", async () => {
    const lines = ["RemoteCommand tmux attach", "RequestTTY force", "LogLevel QUIET", "ExitOnForwardFailure yes"];
    const { run, box } = await connect({
      web: alias("ops", ...lines, `LocalForward 127.0.0.1:${sshd.port} 127.0.0.1:${sshd.port}`),
      down: { port: await freePort() },
    });
    expect((await run("web", "tty")).text).toBe("not a tty\n[exit_code=1]");
    const { stdout, code } = await box.cli(["doctor"]);
    expect(stdout).toMatch(/host web.*ops@127.0.0.1.*not followed: RemoteCommand, LocalForward/);
    expect(stdout).toMatch(/host down.*Connection refused[\s\S]*Check that the host is up/);
    expect(code).not.toBe(0);
  });

  test("a mistake in it is named", async () => {
    const { run } = await connect({ web: alias("ops", "Prot 22") });
    expect((await run("web", "whoami")).text).toMatch(/line 2: Bad configuration option: prot/);
  });
});

describe("jump hosts", () => {
  test("a fleet behind a bastion that drops crowding logins", async () => {
    const bastion = await startSshd({ config: ["MaxStartups 3"] });
    onTestFinished(bastion.stop);
    const names = Array.from({ length: 8 }, (_, n) => `web${n}`);
    const behind = Object.fromEntries(names.map((name) => [name, alias("ops", "ProxyJump bastion")]));
    const { run } = await connect({ bastion: { port: bastion.port }, ...behind });
    expect((await run(names.join(), "whoami")).text).toContain("8 hosts: 8 ok");
    expect(bastion.log().match(/Accepted publickey/g)).toHaveLength(8);
    expect(bastion.log()).toContain("MaxStartups");
  });

  test("the bastion's own key is verified", async () => {
    const bastion = alias("root", `UserKnownHostsFile ${knownHosts("")}`, "StrictHostKeyChecking ask");
    const hosts = { web: { password_env: "TYPED" } };
    const aliases = { bastion, web: alias("typed", "ProxyJump bastion") };
    const { run } = await connect(aliases, { ssh: { hosts }, env: { TYPED: PASSWORD } });
    expect((await run("web", "whoami")).text).toContain("host key of a jump host is not known");
  });

  test("each hop gets its own password and no other", async () => {
    const aliases = { gate: alias("gate"), web: alias("typed", "ProxyJump gate") };
    const both = { web: { password_env: "TYPED" }, gate: { password_env: "GATE" } };
    const right = await connect(aliases, { ssh: { hosts: both }, env: { TYPED: PASSWORD, GATE: "gate-password" } });
    expect((await right.run("web", "whoami")).data.stdout).toBe("typed\n");

    const logins = () => sshd.log().match(/Accepted password for gate/g).length;
    const before = logins();
    const wrong = await connect(aliases, { ssh: { hosts: { web: both.web } }, env: { TYPED: "gate-password" } });
    expect((await wrong.run("web", "whoami")).text).toContain("gate@127.0.0.1: Permission denied");
    expect(logins()).toBe(before);
  });
});

describe("passwords", () => {
  const withPassword = (user, env) =>
    connect({ web: alias(user) }, { ssh: { hosts: { web: { password_env: "WEB_PASSWORD" } } }, env });

  test("come from the environment, and are in no argv and no command's reach", async () => {
    const { run, runtime } = await withPassword("typed", { WEB_PASSWORD: PASSWORD });
    expect((await run("web", "whoami")).text).toBe("typed\n[exit_code=0]");
    expect(processes(/p@ss/)).toEqual([]);
    let raw = "";
    const write = (_stream, chunk) => {
      raw += chunk;
    };
    await runtime.ssh.run(
      "web",
      { script: "set" },
      { sink: { write }, signal: new AbortController().signal, change: false },
    );
    expect(raw).toContain("USER=typed");
    expect(raw).not.toContain("p@ss");
  });

  test("answer a keyboard-interactive password prompt", async () => {
    const { run } = await withPassword("coded", { WEB_PASSWORD: "135790" });
    expect((await run("web", "whoami")).data.stdout).toBe("coded\n");
  });

  test("work where the temporary folder is mounted noexec", async () => {
    const TMPDIR = scratch("noexec");
    await program(["mount", "-t", "tmpfs", "-o", "noexec", "lab", TMPDIR]);
    const { run } = await withPassword("typed", { WEB_PASSWORD: PASSWORD, TMPDIR });
    expect((await run("web", "whoami")).data.stdout).toBe("typed\n");
  });

  test("a wrong one is tried once for all the calls that wait", async () => {
    const { run } = await withPassword("typed", { WEB_PASSWORD: "not-the-password" });
    const results = await Promise.all([1, 2, 3].map(() => run("web", "whoami")));
    for (const { text } of results) expect(text).toContain("Check the password in WEB_PASSWORD");
    expect(sshd.log().match(/Failed password for typed/g)).toHaveLength(1);
  });

  test("one that is not set is named", async () => {
    const { run } = await withPassword("typed", {});
    expect((await run("web", "whoami")).text).toContain("WEB_PASSWORD, which holds the password for web, is not set");
  });
});

test("a connection that a person opened with a code is reused, and left open", async () => {
  const relay = await relayTo(sshd);
  const folder = scratch("mux");
  const lines = ["ControlMaster auto", `ControlPath ${folder}/%r-%h-%p`, "ControlPersist 10m"];
  const config = writeSshConfig({ web: { ...alias("coded", ...lines), port: relay.port } });
  const { run, runtime } = await client(config);
  expect((await run("web", "whoami")).text).toContain("For a one-time code, a person can");

  writeFiles(folder, { person: "#!/bin/sh\necho 135790\n" });
  const env = { SSH_ASKPASS: join(folder, "person"), SSH_ASKPASS_REQUIRE: "force" };
  await program(["ssh", "-F", config, "web", "true"], { env });
  onTestFinished(() => program(["ssh", "-F", config, "-O", "exit", "web"]));
  const results = await Promise.all(Array.from({ length: 15 }, () => run("web", "sleep 0.3; whoami")));
  expect(new Set(results.map(({ text }) => text))).toEqual(new Set(["coded\n[exit_code=0]"]));
  await runtime.close();

  const plain = await client(config, { ssh: { hosts: { web: { plain: true } } } });
  expect((await plain.run("web", "exit 255")).exit_code).toBe(255);
  expect(await program(["ssh", "-F", config, "-oBatchMode=yes", "web", "whoami"])).toBe("coded\n");
  expect(relay.accepted()).toBe(2);
});
