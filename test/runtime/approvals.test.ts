import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { defineTool, wordRequest, z } from "../../src/index.ts";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { harmlessChange } from "../support/change.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { eventually } from "../support/wait.ts";

const yes = { verdict: "approved", by: "test" };
const waitsForever = () => new Promise(() => {});

async function setUp(config = {}, options = {}) {
  const box = sandbox({ config });
  const runtime = await box.runtime(options);
  const change = harmlessChange(box);
  return { box, runtime, ...change, call: (callOptions) => runtime.call("shell", change.args, callOptions) };
}

describe("an approval", () => {
  test("waits as one record, is answered from another process, and is used once", async () => {
    const { box, call, runs } = await setUp();
    const { approval_id: id, text } = await call();
    expect(text).toContain(`opsbelt approve ${id}`);
    expect((await call()).approval_id).toBe(id);

    (await box.runtime()).approvals.answer(id, yes);
    expect(runs()).toBe(0);
    const results = await Promise.all([call(), call(), call()]);
    expect(results.filter(({ status }) => status === "ok")).toHaveLength(1);
    expect(runs()).toBe(1);
    expect((await call()).status).toBe("pending");
  });

  test("is one record for equal calls that come at once", async () => {
    const { runtime, call } = await setUp();
    const ids = (await Promise.all([call(), call()])).map(({ approval_id }) => approval_id);
    expect(runtime.approvals.pending()).toMatchObject([{ id: ids[0] }]);
    expect(ids[1]).toBe(ids[0]);
  });

  test("that is declined passes on no credential in its note", async () => {
    const box = sandbox({ env: { OPENAI_API_KEY: "planted-value-4711" } });
    const approver = () => ({ verdict: "declined", by: "test", note: "use planted-value-4711 instead" });
    const { text } = await (await box.runtime()).call("shell", harmlessChange(box).args, { approver });
    expect(text).toMatch(/use .* instead/);
    expect(text).not.toContain("planted");
  });

  test("that cannot be stored says what to do", async () => {
    const { runtime, call } = await setUp();
    vi.spyOn(runtime.approvals, "create").mockImplementation(() => {
      throw new Error("ENOSPC: no space left on device");
    });
    expect((await call()).text).toMatch(/cannot be stored: ENOSPC.*Free space in/);
  });

  test("given just as the caller's patience ends still yields a job", async () => {
    const { box, runtime } = await setUp();
    box.write("slow.sh", "#!/bin/sh\nsleep 5\n", { mode: 0o755 });
    const approver = ({ id }, signal) => {
      signal.addEventListener("abort", () => runtime.approvals.answer(id, yes));
      return waitsForever();
    };
    const { status, job_id: id } = await runtime.call("shell", { command: "./slow.sh" }, { approver, jobAfterMs: 700 });
    expect(status).toBe("running");
    await runtime.call("job_stop", { id });
  });

  test("covers only its plan and its caller", async () => {
    const { runtime, call, args, runs } = await setUp();
    runtime.approvals.answer((await call()).approval_id, yes);
    expect((await runtime.call("shell", { command: "./change.sh again" })).status).toBe("pending");
    expect((await runtime.call("shell", { ...args, cwd: ".." })).status).toBe("pending");
    expect((await runtime.as({ caller: "other" }).call("shell", args)).status).toBe("pending");
    expect(runs()).toBe(0);
  });

  test("expires, answered or not", async () => {
    const { runtime, call, runs } = await setUp();
    const { approval_id: id } = await call();
    runtime.approvals.answer(id, yes);
    vi.setSystemTime(Date.now() + 16 * 60_000);
    try {
      expect(() => runtime.approvals.answer(id, yes)).toThrow("expired");
      expect((await call()).approval_id).not.toBe(id);
    } finally {
      vi.useRealTimers();
    }
    expect(runs()).toBe(0);
  });

  test("tells declined, unanswered and could not ask apart", async () => {
    const { box, call, runs } = await setUp();
    const results = [
      await call(),
      await call({ approver: () => ({ verdict: "unanswered" }) }),
      await call({ approver: () => Promise.reject(new Error("no display")) }),
      await call({ approver: () => ({ verdict: "declined", by: "test", note: "drain it first" }) }),
    ];
    expect(results.map(({ status }) => status)).toEqual(["pending", "pending", "pending", "denied"]);
    expect(results.map(({ text }) => text.match(/Nobody was asked|nobody answered|drain it first/)?.[0])).toEqual([
      "Nobody was asked",
      "nobody answered",
      "Nobody was asked",
      "drain it first",
    ]);
    expect(readAudit(box.stateDir).map(({ approval }) => approval.verdict)).toEqual([
      "declined",
      "unavailable",
      "unanswered",
      "unavailable",
    ]);
    expect(runs()).toBe(0);
  });

  test("keeps its first answer", async () => {
    const { runtime, call } = await setUp();
    const { approval_id: id } = await call();
    runtime.approvals.answer(id, { verdict: "declined", by: "test" });
    expect(() => runtime.approvals.answer(id, yes)).toThrow("already declined");
    expect((await call()).status).toBe("denied");
  });

  test("answered elsewhere lets a waiting call go on", async () => {
    const { runtime, call, runs } = await setUp();
    const calling = call({ approver: waitsForever });
    await eventually(() => runtime.approvals.answer(runtime.approvals.pending()[0].id, yes));
    expect((await calling).status).toBe("ok");
    expect(runs()).toBe(1);
  });

  test("that comes after the caller has gone runs nothing, then or later", async () => {
    const { box, runtime, call, runs } = await setUp();
    const cancel = new AbortController();
    const approver = async () => {
      cancel.abort();
      await sleep(20);
      return yes;
    };
    expect((await call({ approver, signal: cancel.signal })).fault).toBe("cancelled");
    await sleep(60);
    expect(runtime.approvals.list()).toEqual([]);
    expect(readAudit(box.stateDir)[0].outcome).toBe("not_started");
    expect((await call()).status).toBe("pending");
    expect(runs()).toBe(0);
  });

  test("stays pending when the caller cannot wait for the answer", async () => {
    const { runtime, call } = await setUp();
    await call();
    expect((await call({ approver: waitsForever, jobAfterMs: 500 })).text).toContain("nobody answered");
    expect(runtime.approvals.pending()).toHaveLength(1);
  });

  test("does not use up the command's time", async () => {
    const { runtime, args } = await setUp();
    const approver = () => sleep(1600, yes);
    expect((await runtime.call("shell", { ...args, timeout: 1.5 }, { approver })).status).toBe("ok");
  });

  test("is void when the default Kubernetes context moves while a person thinks", async () => {
    const { box, runtime } = await setUp();
    const useContext = (name) => box.write(`${box.home}/.kube/config`, `current-context: ${name}\n`);
    useContext("staging");
    const approver = (request) => {
      expect(request.target.context).toBe("staging");
      useContext("production");
      return yes;
    };
    const result = await runtime.call("shell", { command: "false && kubectl delete pod a" }, { approver });
    expect(result.text).toContain("target changed");
  });

  test("is void when a link moves while a person thinks", async () => {
    const { box, runtime } = await setUp();
    const link = join(box.cwd, "link");
    symlinkSync(box.write("ordinary", ""), link);
    const approver = () => {
      rmSync(link);
      symlinkSync(box.configFile, link);
      return yes;
    };
    expect((await runtime.call("shell", { command: "echo '# x' > link" }, { approver })).text).toContain(
      "target changed",
    );
  });

  test("is not offered for a critical call", async () => {
    const { box, runtime } = await setUp();
    const approver = vi.fn(() => yes);
    const result = await runtime.call("shell", { command: `touch ${box.stateDir}/x` }, { approver });
    expect(result).toMatchObject({ status: "denied", risk: "critical" });
    expect(approver).not.toHaveBeenCalled();
  });
});

test("the prompt shows target, user, the whole command with controls spelt out, and the reason", async () => {
  const { box, runtime } = await setUp();
  await runtime.call("shell", { command: `./change.sh '\x1b[2K\r\u202e' ${"x".repeat(3000)}\nTarget: elsewhere` });
  const prompt = wordRequest(runtime.approvals.pending()[0]);
  expect(prompt).toContain(`Target: this machine as ${runtime.settings.user}, in ${box.cwd}`);
  expect(prompt).toContain(`'\\x1b[2K\\x0d\\u{202e}' ${"x".repeat(3000)}`);
  expect(prompt.match(/^Target:/gm)).toHaveLength(1);
  expect(prompt).toMatch(/Why it asks:\n {2}\.\/change\.sh.*: \w+/);
});

describe("a grant", () => {
  const again = { approver: () => ({ ...yes, again: true }) };

  test("covers one exact plan for one caller, is listed, and can be revoked", async () => {
    const { box, runtime, call, args, runs } = await setUp();
    await call(again);
    expect((await call()).status).toBe("ok");
    expect(readAudit(box.stateDir)[0].approval).toMatchObject({ verdict: "granted", by: "test" });
    expect((await runtime.call("shell", { command: "./change.sh other" })).status).toBe("pending");
    expect((await runtime.as({ caller: "other" }).call("shell", args)).status).toBe("pending");

    const [grant] = runtime.grants.list();
    expect((await box.cli(["approvals"])).stdout).toMatch(new RegExp(`${grant.id}.*change.sh`));
    expect((await box.cli(["revoke", grant.id])).code).toBe(0);
    expect((await call()).status).toBe("pending");
    expect(runs()).toBe(2);
  });

  test("expires", async () => {
    const { runtime, call } = await setUp({ approvals: { grant_minutes: 0.001 } });
    await call(again);
    await sleep(80);
    expect((await call()).status).toBe("pending");
    expect(runtime.grants.list()).toEqual([]);
  });

  test("for an origin is made by one yes", async () => {
    const runtime = await sandbox().runtime();
    await runtime.call("shell", { command: "false && curl https://status.example.com/a" }, approve);
    expect((await runtime.assess("curl https://status.example.com/b")).decision).toBe("allow");
    expect((await runtime.assess("curl https://other.example.com/")).decision).toBe("ask");
  });
});

describe("a preview", () => {
  const previewed = (preview) =>
    defineTool({
      name: "previewed",
      description: "A change with a preview.",
      input: z.object({}),
      plan: () => ({ effects: [{ kind: "declared", summary: "change it", risk: "high", reason: "changes it" }] }),
      preview,
      run: (_plan, { pin }) => `saved: ${existsSync(pin)}`,
    });

  test("pins what runs, cannot be granted again, and leaves nothing behind", async () => {
    const tool = previewed(async (_plan, { scratchDir }) => {
      const pin = join(scratchDir(), "plan");
      writeFileSync(pin, "");
      return { text: "1 to add", pin };
    });
    const { box, runtime } = await setUp({}, { customTools: [tool] });
    const { approval_id: id } = await runtime.call("previewed");
    expect(runtime.approvals.pending()).toMatchObject([{ preview: "1 to add", repeatable: false }]);
    runtime.approvals.answer(id, { ...yes, again: true });
    expect((await runtime.call("previewed")).text).toBe("saved: true");
    expect(readdirSync(join(box.stateDir, "approvals"))).toEqual([]);
    expect(runtime.grants.list()).toEqual([]);
  });

  test("that cannot be had says why", async () => {
    const { runtime } = await setUp(
      {},
      { customTools: [previewed(() => Promise.reject(new Error("the cluster is away")))] },
    );
    await runtime.call("previewed");
    expect(runtime.approvals.pending()[0].preview).toBe("No preview: the cluster is away");
  });
});
