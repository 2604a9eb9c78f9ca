import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isAlive, withHosts } from "./stand-in.ts";

const SOON = { timeout: 20_000 };
const web = (config) => withHosts(["web"], config);

/** Runs a script until it has written the file `pid`, then cancels it. */
async function cancelled({ runtime, path }, script, change) {
  const controller = new AbortController();
  let output = "";
  const write = (_stream, chunk) => {
    output += chunk;
  };
  const call = runtime.ssh.run("web", { script }, { sink: { write }, signal: controller.signal, change });
  await expect.poll(() => readFileSync(path("web/pid"), "utf8"), SOON).toMatch(/^\d+\n/);
  controller.abort();
  return { ending: await call, output, pid: readFileSync(path("web/pid"), "utf8") };
}

test("each command gets a fresh shell over one login, with stdin closed and pagers off", async () => {
  const { run, logins, path } = await web();
  await run("cd /; export LEFT=over; umask 077; true");
  const { data } = await run(
    'cat; echo "$PWD ${LEFT-unset} $PAGER"; echo "${ob_c-0}$ob_kind"; ls /proc/self/fd | grep -cx "[4-7]"',
  );
  expect(data.stdout).toBe(`${path("web")} unset cat\n0\n0\n`);
  expect(logins()).toEqual(["web"]);
});

test("cwd may be relative or start with ~, and nothing runs when it is missing", async () => {
  const { run, path } = await web();
  mkdirSync(path("web/-a b"));
  for (const cwd of ["~/-a b", "-a b"]) expect((await run("pwd", { cwd })).data.stdout).toBe(`${path("web/-a b")}\n`);
  expect((await run("echo ran", { cwd: "/no/such" })).text).toMatch(
    /^\[stderr]\nThe command was not run.*\n\[exit_code=1]$/,
  );
});

test("a command of the largest size runs, and a longer one is refused", async () => {
  const { run } = await web();
  const script = (bytes) => `echo done #${"é".repeat((bytes - 12) / 2)}.`;
  expect((await run(script(128_000))).text).toBe("done\n[exit_code=0]");
  expect((await run(script(128_002))).text).toContain("longer than 128,000 bytes");
});

test("a frame forged with the token from the client's arguments is only output", async () => {
  const { run, runtime } = await web();
  await run("true");
  const script = String.raw`token=$(grep -ao 'ob_token=[0-9a-f]*' /proc/$PPID/environ | cut -d= -f2)
    for stream in 1 2; do printf '\036%sexit 0\n\036%sready\n' $token $token >&$stream; done; exit $((${"${#token}"}))`;
  const options = { sink: { write() {} }, signal: new AbortController().signal, change: false };
  expect(await runtime.ssh.run("web", { script }, options)).toMatchObject({ kind: "exited", code: 24 });
});

test("a stopped script starts no next step in a subshell", async () => {
  const hosts = await web();
  await hosts.run("true");
  // Like ping, it ends with a status of its own when interrupted, which tells a shell to carry on.
  const calm = "#!/bin/bash\ntrap 'exit 0' INT\necho $$ > $1\nwhile :; do sleep 0.02; done\n";
  writeFileSync(hosts.path("web/calm"), calm, { mode: 0o755 });
  const second = "until [ -s first ]; do sleep 0.02; done; ./calm pid; touch next";
  const { ending } = await cancelled(hosts, `(./calm first; touch next) | bash -c '${second}'`, true);
  expect(ending).toMatchObject({ kind: "stopped", certain: true });
  expect(existsSync(hosts.path("web/next"))).toBe(false);
});

describe("faults of lanes", () => {
  test("a background child's output never lands in the next result", async () => {
    const { run, path } = await web();
    const first = await run(
      "echo started; { until [ -e go ]; do sleep 0.02; done; echo late; echo late >&2; touch wrote; } &",
    );
    expect(first.text).toMatch(/^started\nA background process.*\n\[exit_code=0]$/);
    expect((await run("touch go; until [ -e wrote ]; do sleep 0.02; done; echo next")).text).toBe(
      "next\n[exit_code=0]",
    );
    expect(existsSync(path("web/wrote"))).toBe(true);
  });

  test("a stop reaches children of timeout, and spares what an earlier command left running", async () => {
    const host = await web();
    const earlier = (await host.run("sleep 20 >/dev/null 2>&1 & echo $!")).data.stdout;
    const { ending, output, pid } = await cancelled(
      host,
      "echo step1; timeout 50 sh -c 'echo $$ >pid; exec sleep 50'; echo no",
      false,
    );
    expect({ ending, output }).toMatchObject({ ending: { kind: "stopped", certain: true }, output: "step1\n" });
    expect([isAlive(pid), isAlive(earlier)]).toEqual([false, true]);
    process.kill(Number(earlier));
  });

  test.each([
    ["kill -9 $$", 137],
    ["kill 0", 143],
    ["exec >&- 2>&-; exit 4", 4],
  ])("%s does not swallow the next command", async (script, code) => {
    const { runtime, run, logins } = await web();
    const options = { sink: { write: () => expect.unreachable() }, signal: new AbortController().signal, change: true };
    expect(await runtime.ssh.run("web", { script }, options)).toMatchObject({ kind: "exited", code });
    expect((await run("echo next")).text).toBe("next\n[exit_code=0]");
    expect(logins()).toHaveLength(1);
  });

  test("when the shell that waits is killed, the outcome is unknown", async () => {
    const { run } = await web();
    expect(await run("kill -9 $PPID")).toMatchObject({ status: "error", fault: "lost" });
    expect((await run("echo next")).text).toBe("next\n[exit_code=0]");
  });

  test("the host's loop ends with its client", async () => {
    const { run, runtime } = await web();
    const loop = (await run("cut -d' ' -f6 /proc/$PPID/stat")).data.stdout;
    expect(isAlive(loop)).toBe(true);
    await runtime.close();
    await expect.poll(() => isAlive(loop), SOON).toBe(false);
  });

  test("errors read as bash's own, with the script's line numbers", async () => {
    const { run } = await web();
    const missing = await run("true\nno-such-program");
    expect(missing.data.stderr).toBe("bash: line 2: no-such-program: command not found\n");
    expect(missing.text).toContain("ssh.hosts.web.login_shell");
  });
});

test("a change is interrupted before it is killed", async () => {
  const script = "trap 'echo cleaned up; exit 1' INT; echo $$ >pid; while :; do sleep 0.05; done";
  const { ending, output } = await cancelled(await web(), script, true);
  expect({ ending, output }).toMatchObject({ ending: { kind: "stopped", certain: true }, output: "cleaned up\n" });
});

test("a call that is cancelled in the queue never runs", async () => {
  const { runtime, path } = await web();
  const controller = new AbortController();
  const call = runtime.ssh.run("web", { script: "touch ran" }, { sink: {}, signal: controller.signal, change: true });
  controller.abort(new Error("Cancelled"));
  expect(await call).toEqual({ kind: "unreachable", message: "Cancelled: web had not answered." });
  await runtime.close();
  expect(existsSync(path("web/ran"))).toBe(false);
});

test("a host's encoding is decoded as a stream, and bytes that do not fit are flagged", async () => {
  const { run } = await web({ ssh: { hosts: { web: { encoding: "GBK" } } } });
  expect((await run(String.raw`printf '\316\304\274'; sleep 0.05; printf '\376\n'`)).text).toBe("文件\n[exit_code=0]");
  expect((await run(String.raw`printf 'a\316'`)).text).toMatch(/^a\uFFFD\nSome bytes were not valid GBK/);
  expect(await run(String.raw`echo 中\; id`)).toMatchObject({ status: "error", fault: "invalid" });
});

test("a survey follows links, so that overwriting asks and creating does not", async () => {
  const { runtime, path } = await web();
  writeFileSync(path("web/old"), "kept");
  symlinkSync("old", path("web/link"));
  symlinkSync("elsewhere", path("web/dangling"));
  const survey = await runtime.ssh.survey(
    "web",
    ["~/link", "dangling", "~", "a\nb/c", "/dev/null"],
    new AbortController().signal,
  );
  expect([...survey.paths.values()]).toEqual([
    { type: "file", realPath: path("web/old") },
    { type: "missing", realPath: path("web/elsewhere") },
    { type: "directory", realPath: path("web") },
    { type: "missing", realPath: path("web/a\nb/c") },
    { type: "other", realPath: "/dev/null" },
  ]);
  expect((await runtime.call("ssh_execute", { command: "echo x > link" })).status).toBe("pending");
  expect((await runtime.call("ssh_execute", { command: "echo x > new" })).status).toBe("ok");
});
