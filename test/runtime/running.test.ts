import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { approve, sandbox } from "../support/sandbox.ts";
import { isRunning, written } from "../support/wait.ts";

async function shell(command, { args = {}, ...setup } = {}) {
  const runtime = await sandbox(setup).runtime();
  return runtime.call("shell", { command, ...args }, approve);
}

describe("a local command", () => {
  test("shows both streams and ends with its exit code", async () => {
    const result = await shell("echo good; sh -c 'echo bad >&2; exit 3'");
    expect(result).toMatchObject({
      status: "failed",
      exit_code: 3,
      data: { stdout: "good\n", stderr: "bad\n", exit_code: 3 },
    });
    expect(result.text).toMatch(/good[\s\S]*bad\n\[exit_code=3\]$/);
  });

  test.each([124, 127, 255])("reports a real exit code of %i as that", async (code) => {
    expect(await shell(`exit ${code}`)).toMatchObject({
      status: "failed",
      exit_code: code,
      text: `[exit_code=${code}]`,
    });
  });

  test("reports death by a signal", async () => {
    const result = await shell("kill -9 $$");
    expect(result.exit_code).toBe(137);
    expect(result.text).toContain("SIGKILL");
  });

  test("runs a script of several lines unchanged, under bash", async () => {
    const script = `names=(a 'b c')\nfor name in "\${names[@]}"; do\n  echo "<$name>" # it's a comment\ndone\ncat <<'END'\n$HOME \\n\nEND`;
    expect((await shell(script)).data.stdout).toBe("<a>\n<b c>\n$HOME \\n\n");
  });

  test("has a closed stdin and no terminal", async () => {
    const result = await shell(
      "cat; read line; echo $?; test -t 1 || echo no-tty; (: </dev/tty) 2>/dev/null || echo none",
    );
    expect(result.data.stdout).toBe("1\nno-tty\nnone\n");
  });

  test("never waits for a pager or an editor", async () => {
    const commit = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty";
    const env = { PAGER: "sleep 100", GIT_PAGER: "sleep 100", EDITOR: "sleep 100" };
    const result = await shell(
      `git init -q . && ${commit} -m first && git -p log --format=%s; ${commit} || echo refused`,
      { env },
    );
    expect(result.data.stdout).toBe("first\nrefused\n");
  });

  test("can write to its streams by name", async () => {
    const result = await shell("echo both | tee /dev/stderr; echo out > /dev/stdout");
    expect(result.data).toEqual({ stdout: "both\nout\n", stderr: "both\n", exit_code: 0 });
  });

  test("can do so with a short PATH", async () => {
    expect((await shell("echo out > /dev/stdout", { env: { PATH: "/nowhere" } })).text).toBe("out\n[exit_code=0]");
  });

  test("reads no start-up file when opsbelt itself was started over SSH", async () => {
    const box = sandbox({ env: { SSH_CLIENT: "127.0.0.1 50000 22" } });
    box.write(join(box.home, ".bashrc"), "echo from the start-up file\n");
    expect((await (await box.runtime()).call("shell", { command: "echo hi" })).text).toBe("hi\n[exit_code=0]");
  });

  test("keeps characters whole across chunks", async () => {
    const box = sandbox();
    const text = "磁盘已满，无法写入日志\n".repeat(13_000);
    box.write("log.txt", text);
    const result = await (await box.runtime()).call(
      "shell",
      { command: "cat log.txt; printf '\\xe4\\xb8'; sleep 0.05; printf '\\xad\\n'" },
      approve,
    );
    expect(result.data.stdout).toBe(`${text}中\n`);
  });

  test("returns when the shell exits, and leaves a background child running", async () => {
    const result = await shell("sleep 300 & echo $!");
    const pid = Number(result.data.stdout);
    onTestFinished(() => process.kill(pid));
    expect(result.status).toBe("ok");
    expect(result.text).toContain("background process");
    expect(isRunning(pid)).toBe(true);
  });

  test("runs in cwd, and refuses one that is not a folder", async () => {
    const box = sandbox();
    box.write(join(box.home, "my logs/a"), "");
    const runtime = await box.runtime();
    expect((await runtime.call("shell", { command: "pwd", cwd: "~/my logs" })).data.stdout).toBe(
      `${box.home}/my logs\n`,
    );
    expect(await runtime.call("shell", { command: "pwd", cwd: "nowhere" })).toMatchObject({
      status: "error",
      fault: "invalid",
    });
  });

  test("refuses a NUL character", async () => {
    expect((await shell("echo a\0b")).text).toContain("NUL");
  });

  test("inherits none of opsbelt's credentials but those in pass_env", async () => {
    const env = {
      OPENAI_API_KEY: "model-key-1",
      PROM_TOKEN: "prom-token-1",
      DB1_PASSWORD: "db-password-1",
      KEPT: "kept-token-1",
      PLAIN: "x",
    };
    const config = {
      pass_env: ["KEPT"],
      services: {
        a: { type: "prometheus", url: "http://127.0.0.1:9", token_env: "PROM_TOKEN" },
        b: { type: "prometheus", url: "http://127.0.0.1:9/b", token_env: "KEPT" },
      },
      ssh: { hosts: { db1: { hostname: "127.0.0.1", password_env: "DB1_PASSWORD" } } },
    };
    const box = sandbox({ env, config });
    await (await box.runtime()).call("shell", { command: "env > seen" }, approve);
    const seen = await written(join(box.cwd, "seen"));
    expect(Object.keys(env).filter((name) => seen.includes(`${name}=`))).toEqual(["KEPT", "PLAIN"]);
  });
});

describe("stopping", () => {
  test("a timeout keeps the output and invents no exit code", async () => {
    const result = await shell("echo step1; sleep 30", { args: { timeout: 1 } });
    expect(result).toMatchObject({ status: "error", fault: "timeout", data: { stdout: "step1\n" } });
    expect(result.text).toMatch(/step1\nTimed out after 1 s/);
    expect(result.text).not.toContain("[exit_code");
    expect(result.exit_code).toBeUndefined();
  });

  test("a cancel stops the whole tree: other groups, other sessions, and what ignores signals", async () => {
    const box = sandbox();
    const cancel = new AbortController();
    const child = (name) => `sh -c 'echo $$ > ${name}; exec sleep 300'`;
    const ownSession = `"${process.execPath}" -e 'const c = require("child_process").spawn("sleep", ["300"], { detached: true }); require("fs").writeFileSync("b", c.pid + "\\n")'`;
    const command = `set -m; ${child("a")} & set +m; ${ownSession} & (trap '' INT TERM; ${child("c")}) & wait; touch done`;
    const calling = (await box.runtime()).call("shell", { command }, { ...approve, signal: cancel.signal });
    const pids = await Promise.all(["a", "b", "c"].map((name) => written(join(box.cwd, name))));
    cancel.abort();
    expect(await calling).toMatchObject({ status: "error", fault: "cancelled" });
    expect(pids.filter(isRunning)).toEqual([]);
    expect(existsSync(join(box.cwd, "done"))).toBe(false);
  });

  test("a script does not go on after a command that ends cleanly on the interrupt", async () => {
    const box = sandbox();
    box.write("polite.sh", "trap 'exit 0' INT; echo > ready; while :; do sleep 0.05; done");
    const cancel = new AbortController();
    const calling = (await box.runtime()).call(
      "shell",
      { command: "sh polite.sh; touch next" },
      { ...approve, signal: cancel.signal },
    );
    await written(join(box.cwd, "ready"));
    cancel.abort();
    await calling;
    expect(existsSync(join(box.cwd, "next"))).toBe(false);
  });

  test("a call that is already cancelled never starts", async () => {
    const box = sandbox();
    const result = await (await box.runtime()).call(
      "shell",
      { command: "touch done" },
      { signal: AbortSignal.abort() },
    );
    expect(result).toMatchObject({ status: "error", fault: "cancelled" });
    expect(existsSync(join(box.cwd, "done"))).toBe(false);
  });

  test("a follow command gives a window of output and says so", async () => {
    const box = sandbox();
    box.write("app.log", "first line\n");
    const result = await (await box.runtime()).call("shell", { command: "tail -f app.log", timeout: 1 });
    expect(result.status).toBe("ok");
    expect(result.text).toMatch(/^first line\nThis follows a stream/);
    expect(result.exit_code).toBeUndefined();
  });
});

test.runIf(process.platform === "linux")("a stopped script starts no next step in a subshell", async () => {
  const box = sandbox();
  // Like ping, it ends with a status of its own when interrupted, which tells a shell to carry on.
  box.write("calm.sh", "#!/bin/bash\ntrap 'exit 0' INT\necho > $1\nwhile :; do sleep 0.02; done\n", { mode: 0o755 });
  const command = "(./calm.sh a; touch next) | bash -c './calm.sh b; touch next'";
  const cancel = new AbortController();
  const calling = (await box.runtime()).call("shell", { command }, { ...approve, signal: cancel.signal });
  await Promise.all(["a", "b"].map((name) => written(join(box.cwd, name))));
  cancel.abort();
  expect((await calling).fault).toBe("cancelled");
  expect(existsSync(join(box.cwd, "next"))).toBe(false);
});
