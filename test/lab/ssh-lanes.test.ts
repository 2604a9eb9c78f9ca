import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { writeSshConfig } from "./components/ssh-config.ts";
import { type Sshd, startSshd } from "./components/sshd.ts";
import { client, LANE_SHELL, processes, relayTo, SOON, SSH_CLIENT } from "./ssh/support.ts";

let sshd: Sshd;
beforeAll(async () => {
  sshd = await startSshd({ users: { ops: {} } });
  return sshd.stop;
});

const inHome = (name) => join(sshd.home("ops"), name);
const started = (pattern) => expect.poll(() => processes(pattern).length, SOON).toBeGreaterThan(0);
const gone = (pattern) => expect.poll(() => processes(pattern), SOON).toEqual([]);

async function throughRelay(delayMs = 0, lines = []) {
  const relay = await relayTo(sshd, delayMs);
  return { relay, ...(await client(writeSshConfig({ ops: { port: relay.port, user: "ops", lines } }))) };
}

async function auditOf(box, { call_id }) {
  const { stdout } = await box.cli(["audit", "--json"]);
  return stdout.split("\n").findLast((line) => line.includes(call_id)) ?? "";
}

describe("running", () => {
  test.each([0, 1, 124, 255])("exit %i is the command's own", async (code) => {
    const { run } = await client(sshd.sshConfig);
    const result = await run("ops", `echo out; echo err >&2; exit ${code}`);
    expect(result.data).toEqual({ stdout: "out\n", stderr: "err\n", exit_code: code });
    expect(result.text).toMatch(new RegExp(`\\[exit_code=${code}\\]$`));
  });

  test("a survey and the commands after it use one connection", async () => {
    const { run, relay } = await throughRelay();
    expect((await run("ops", "echo a | cat")).data.stdout).toBe("a\n");
    expect((await run("ops", "echo b > ~/first; cat ~/first")).data.stdout).toBe("b\n");
    expect(relay.accepted()).toBe(1);
  });

  test("a timeout keeps the output and stops the whole tree", async () => {
    const { run } = await client(sshd.sshConfig);
    await run("ops", "true");
    const script = "echo step1; (sleep 3001 &); setsid sleep 3001 & timeout 99 sleep 3001";
    const result = await run("ops", script, { timeout: 2 });
    expect(result).toMatchObject({ status: "error", fault: "timeout", text: expect.stringContaining("step1") });
    expect(result.text).toContain("was stopped");
    expect(processes(/^(timeout 99 )?sleep 3001/)).toEqual([]);
    expect((await run("ops", "echo next")).text).toBe("next\n[exit_code=0]");
  });

  test("440 KB of Chinese text and 100 MB of bytes arrive whole", async () => {
    const { runtime } = await client(sshd.sshConfig);
    const chunks = [];
    const options = { signal: new AbortController().signal, change: false };
    const sink = { write: (_stream, chunk) => chunks.push(chunk) };
    await runtime.ssh.run("ops", { script: "yes 磁盘已满 | head -n 34000" }, { ...options, sink });
    expect(Buffer.concat(chunks).toString()).toBe("磁盘已满\n".repeat(34_000));
    const sizes = { stdout: 0, stderr: 0 };
    const count = {
      write(stream, chunk) {
        sizes[stream] += chunk.length;
      },
    };
    const script = "head -c 100000000 /dev/urandom; head -c 5000000 /dev/urandom >&2; exit 7";
    expect(await runtime.ssh.run("ops", { script }, { ...options, sink: count })).toMatchObject({ code: 7 });
    expect(sizes).toEqual({ stdout: 100_000_000, stderr: 5_000_000 });
  });
});

describe("load", () => {
  test("100 parallel calls to one cold host all succeed, under sshd's default limits", async () => {
    const strict = await startSshd({ config: ["MaxStartups 10:30:100"] });
    onTestFinished(strict.stop);
    const { run } = await client(strict.sshConfig);
    const results = await Promise.all(Array.from({ length: 100 }, (_, n) => run("web1", `sleep 0.3; echo ${n}`)));
    expect(results.map(({ text }) => text)).toEqual(results.map((_, n) => `${n}\n[exit_code=0]`));
    expect(strict.log().match(/Accepted publickey/g).length).toBeLessThanOrEqual(4);
  });

  test("15 parallel calls succeed where the server allows two sessions", async () => {
    const narrow = await startSshd({ config: ["MaxSessions 2"] });
    onTestFinished(narrow.stop);
    const { run } = await client(narrow.sshConfig);
    const results = await Promise.all(Array.from({ length: 15 }, (_, n) => run("web1", `sleep 1; echo ${n}`)));
    expect(results.map(({ text }) => text)).toEqual(results.map((_, n) => `${n}\n[exit_code=0]`));
  });

  test("10,000 commands mix no output, and memory, descriptors and processes do not grow", async () => {
    const box = sandbox({ config: { ssh: { config_file: sshd.sshConfig } } });
    // A small heap makes the server collect its garbage, so that what stays resident is what it keeps.
    box.env.NODE_OPTIONS = "--max-semi-space-size=1 --max-old-space-size=64";
    const server = await box.mcp();
    const { pid } = server.client.transport;
    const usage = () => ({
      rssMb: Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024,
      descriptors: readdirSync(`/proc/${pid}/fd`).length,
    });
    const remote = () => processes(/^(sh -c eval .* opsbelt|cat)$/).length;
    async function commands(from, to) {
      for (let n = from; n < to; n++) {
        const { text } = await server.call("ssh_execute", { host: "ops", command: `echo o${n}; echo e${n} >&2` });
        if (text !== `o${n}\n[stderr]\ne${n}\n[exit_code=0]`) throw new Error(`Command ${n} gave ${text}`);
      }
    }
    await commands(0, 2_000);
    const before = usage();
    await commands(2_000, 10_000);
    expect(usage().descriptors).toBeLessThanOrEqual(before.descriptors);
    expect(usage().rssMb - before.rssMb).toBeLessThan(15);
    await expect.poll(remote, SOON).toBe(9);
    expect(processes(SSH_CLIENT)).toHaveLength(1);
  }, 400_000);
});

describe("a link that fails", () => {
  test("a dropped link kills a read, and the outcome is unknown", async () => {
    const { run, relay } = await throughRelay();
    const call = run("ops", "sleep 3002");
    await started(/^sleep 3002/);
    relay.drop();
    expect(await call).toMatchObject({ status: "error", fault: "lost" });
    expect(await call).not.toHaveProperty("exit_code");
    await gone(/^sleep 3002/);
    await gone(LANE_SHELL);
    expect((await run("ops", "echo again")).status).toBe("ok");
  });

  test("a change outlives a dropped link, goes on printing, and is not sent twice", async () => {
    const { run, relay, box } = await throughRelay();
    const script = "echo once >> runs; until [ -e go ]; do sleep 0.1; done; seq 200000 && seq 200000 >&2 && touch done";
    const call = run("ops", script);
    await expect.poll(() => existsSync(inHome("runs")), SOON).toBe(true);
    relay.drop();
    const result = await call;
    expect(result.text).toContain("The outcome is unknown");
    expect(await auditOf(box, result)).toContain('"outcome":"unknown"');
    await run("ops", "sleep 1; touch go");
    await expect.poll(() => existsSync(inHome("done")), SOON).toBe(true);
    expect(readFileSync(inHome("runs"), "utf8")).toBe("once\n");
  });

  test("a restart of sshd during a command is no exit code, and the next call reconnects", async () => {
    const { run } = await client(sshd.sshConfig);
    const call = run("ops", "echo before; sleep 3003");
    await started(/^sleep 3003/);
    await sshd.restart();
    expect(await call).toMatchObject({ status: "error", fault: "lost" });
    expect((await run("ops", "echo after")).text).toBe("after\n[exit_code=0]");
  });

  test("a failed handshake is not remembered", async () => {
    const { run } = await client(sshd.sshConfig);
    await sshd.stop();
    const result = await run("ops", "true").finally(sshd.start);
    expect(result).toMatchObject({ fault: "unreachable", text: expect.stringContaining("Connection refused") });
    expect((await run("ops", "true")).status).toBe("ok");
  });

  test("a handshake that is cut off is tried again", async () => {
    const { run, relay } = await throughRelay();
    relay.silence();
    const call = run("ops", "echo through");
    await expect.poll(relay.accepted, SOON).toBe(1);
    relay.drop();
    relay.resume();
    expect((await call).text).toBe("through\n[exit_code=0]");
  });

  test("the deadline covers connecting over a silent link", async () => {
    const { run, relay } = await throughRelay();
    relay.silence();
    for (const command of ["uptime", "touch never"]) {
      const { text } = await run("ops", command, { timeout: 1 });
      expect(text).toMatch(/Timed out after 1 s.*\n.*(was not run|Nothing was run)/);
    }
    await gone(SSH_CLIENT);
    relay.resume();
    expect((await run("ops", "ls never")).exit_code).toBe(2);
  });

  test("a link that goes silent between calls ends in doubt, and the next call connects afresh", async () => {
    const { run, relay } = await throughRelay();
    await run("ops", "true");
    relay.silence();
    const result = await run("ops", "sleep 3004", { timeout: 1 });
    expect(result).toMatchObject({ fault: "timeout", text: expect.stringContaining("may still be running") });
    relay.resume();
    expect((await run("ops", "echo back")).text).toBe("back\n[exit_code=0]");
    expect(relay.accepted()).toBe(2);
    await gone(/^sleep 3004/);
  });

  test("keepalives find a silent link long before a far deadline", async () => {
    const { run, relay } = await throughRelay(0, ["ServerAliveInterval 1", "ServerAliveCountMax 2"]);
    const call = run("ops", "sleep 3005", { timeout: 3000 });
    await started(/^sleep 3005/);
    relay.silence();
    expect(await call).toMatchObject({ fault: "lost" });
    relay.resume();
    await gone(/^sleep 3005/);
  });
});

describe("nothing is left behind", () => {
  test("when lanes are idle", async () => {
    const { run } = await client(sshd.sshConfig, { ssh: { idle_seconds: 0.5 } });
    await Promise.all([1, 2, 3].map(() => run("ops", "sleep 0.5")));
    await gone(SSH_CLIENT);
    await gone(LANE_SHELL);
    expect((await run("ops", "true")).status).toBe("ok");
  });

  test("when the command line exits", async () => {
    const box = sandbox({ config: { ssh: { config_file: sshd.sshConfig } } });
    box.env.TMPDIR = box.cwd;
    expect(await box.cli(["call", "ssh_execute", "host=ops", "command=whoami"])).toMatchObject({ code: 0 });
    await gone(SSH_CLIENT);
    await gone(LANE_SHELL);
    expect(readdirSync(box.cwd)).toEqual([]);
  });

  test("when opsbelt is killed with idle lanes and a read under way", async () => {
    const server = await sandbox({ config: { ssh: { config_file: sshd.sshConfig } } }).mcp();
    await Promise.all([1, 2, 3].map(() => server.call("ssh_execute", { host: "ops", command: "sleep 1" })));
    server.call("ssh_execute", { host: "ops", command: "timeout 999 sleep 3006" }).catch(() => {});
    await started(/^sleep 3006/);
    process.kill(server.client.transport.pid, "SIGKILL");
    for (const pattern of [/^sleep 3006/, SSH_CLIENT, LANE_SHELL]) await gone(pattern);
  });

  test("when a background child keeps the session that carries the others", async () => {
    const { run } = await client(sshd.sshConfig, { ssh: { idle_seconds: 0.5 } });
    const holder = run("ops", "sleep 1; (sleep 3; echo late; touch survived) &");
    await started(/^sleep 1$/);
    const sharer = run("ops", "sleep 3; echo shared");
    expect((await holder).text).toContain("background process");
    expect((await sharer).text).toBe("shared\n[exit_code=0]");
    await gone(SSH_CLIENT);
    await expect.poll(() => existsSync(inHome("survived")), SOON).toBe(true);
    await gone(LANE_SHELL);
  });
});
